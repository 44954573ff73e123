package server

import (
	"cmp"
	"embed"
	"net/http"
	"path"
)

//go:embed web
var web embed.FS

// contentPolicy lets the page load only its own files, and turn no string into markup or code.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; media-src blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// pageTypes are spelled out because package mime asks the system, and Windows may call a script plain text.
var pageTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

func showPage(w http.ResponseWriter, r *http.Request) error {
	name := cmp.Or(r.PathValue("file"), "index.html")
	content, err := web.ReadFile("web/" + name)
	if err != nil {
		return notFound(w, r)
	}
	w.Header().Set("Content-Type", pageTypes[path.Ext(name)])
	_, _ = w.Write(content) // there is nobody left to tell
	return nil
}
