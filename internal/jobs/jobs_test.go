package jobs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, name, content string) (*List, error) {
	t.Chdir(t.TempDir())
	return Load(write(t, name, content), "")
}

func wantItems(t *testing.T, name, content string, want ...Item) *List {
	t.Helper()
	list, err := load(t, name, content)
	if err != nil {
		t.Fatal(err)
	}
	for i := range list.Items {
		list.Items[i].Place = ""
	}
	if !reflect.DeepEqual(list.Items, want) {
		t.Errorf("got  %+v\nwant %+v", list.Items, want)
	}
	return list
}

func asUTF16(s string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+s)))
	return string(data)
}

var sameLists = map[string]string{
	"clean.csv":      "id,text,speed,seed\ncafé,\"One, two.\",1.5,7\n,\"Say \"\"three\"\".\",,\n",
	"semicolons.csv": "\uFEFFMy script;;;\r\n;;;\r\nID;Text;Speed;Seed\r\n\r\ncafé;One, two.;1,5;7\r\n;;;\r\n;\"Say \"\"three\"\".\";;\r\n",
	"titled.csv":     "Text\nid,text,speed,seed\ncafé,\"One, two.\",\"1,5\",7.0\nid,text,speed,seed\n,\"Say \"\"three\"\".\"",
	"hinted.csv":     "sep=:\nid:text:speed:seed\ncafé:One, two.:1.5:7\n:Say \"three\".::\n",
	"western.csv":    "id;text;speed;seed\rcaf\xE9;One, two.;1,5;7\r;Say \"three\".\r",
	"spaced.csv":     " Seed , Text , Id , Speed ,\n7, \"One, two.\" , café, 1.5,\n, Say \"three\".,,,\n",
	"indexed.csv":    ",id,text,speed,seed,notes\n0,café,\"One, two.\",1.5,7,x\n1,,\"Say \"\"three\"\".\",,,\n",
	"typed.tsv":      "id\ttext\tspeed\tseed\ncafé\tOne, two.\t1.5\t7\n\tSay \"three\".\n",
	"unicode.txt":    asUTF16("id\ttext\tspeed\tseed\r\ncafé\t\"One, two.\"\t1,5\t7\r\n\t\"Say \"\"three\"\".\"\t\t\r\n"),
	"clean.jsonl":    `{"id":"café","text":"One, two.","speed":1.5,"seed":7}` + "\n\n" + `{"text":"Say \"three\".","seed":null,"notes":[1]}`,
	"strings.txt":    "\uFEFF" + `{"ID":"caf\u00e9","Text":"One,` + "\u2028" + `two.","speed":"1.5","seed":"7"}` + "\r\n" + `{"gen_text":"Say \"three\"."}`,
	"array.json":     "[\n {\n  \"id\": \"café\", \"text\": \"One, two.\",\n  \"speed\": 1.5, \"seed\": 7\n },\n {\"text\": \"Say \\\"three\\\".\"}\n]\n",
}

func TestListsReadTheSameHoweverTheyWereSaved(t *testing.T) {
	for name, content := range sameLists {
		t.Run(name, func(t *testing.T) {
			wantItems(t, name, content, Item{ID: "café", Text: "One, two.", Speed: 1.5, Seed: new(uint64(7))}, Item{ID: "0002", Text: `Say "three".`})
		})
	}
}

func TestTextKeepsItsCommasQuotesAndLineBreaks(t *testing.T) {
	first := Item{ID: "0001", Text: `"Stop," she said; twice.`}
	wantItems(t, "a.csv", "text\n"+first.Text+"\n\"Two\r\n\r\nlines\"\n", first, Item{ID: "0002", Text: "Two\n\nlines"})
	wantItems(t, "a.tsv", "text\tid\n"+first.Text+"\n", first)
	wantItems(t, "a.txt", "\n "+first.Text+" \n\ntext\n", first, Item{ID: "0002", Text: "text"})
	wantItems(t, "a.jsonl", `{"id":12,"text":"a","seed":18446744073709551615}`, Item{ID: "12", Text: "a", Seed: new(uint64(1<<64 - 1))})
}

func TestIgnoredColumnsAndGuessedEncodingsAreWarnedOf(t *testing.T) {
	list := wantItems(t, "a.csv", "text,sped\ncaf\xE9 \x93a\x94,2\n", Item{ID: "0001", Text: "café “a”"})
	if len(list.Warnings) != 2 || !strings.Contains(list.Warnings[0], "Windows-1252") || !strings.Contains(list.Warnings[1], "did you mean speed") {
		t.Errorf("got %q", list.Warnings)
	}
}

func TestPathsAreTakenFromTheListsFolder(t *testing.T) {
	folder, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "b.wav")
	list, err := Load(write(t, filepath.Join(folder, "a.csv"), "text,ref,voice\na,a.wav\nb,"+elsewhere+"\nc,,c.onnx\nd,,hf://o/r/d.onnx\ne,,anna"), "")
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{filepath.Join(folder, "a.wav"), elsewhere, filepath.Join(folder, "c.onnx"), "hf://o/r/d.onnx", "anna"} {
		if got := list.Items[i].Ref + list.Items[i].Voice; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

const cues = "1\n00:00:01,000 --> 00:00:02,500\n<i>One</i> &amp;\n{\\an8}two.\n\n2\n00:00:03,000 --> 00:00:04,000\n♪\n\n3\n01:02:03.5 --> 01:02:05.25 X1:4\n42\n"

func TestCuesKeepTheirTimesAndLoseTheirMarkup(t *testing.T) {
	for _, content := range []string{cues, strings.ReplaceAll(cues, "\n\n", "\n"), strings.ReplaceAll(cues, "\n", "\r\r\n"), asUTF16(cues)} {
		for _, name := range []string{"a.srt", "a.txt"} {
			wantItems(t, name, content, Item{ID: "0001", Text: "One & two.", Start: 1, End: 2.5}, Item{ID: "0003", Text: "42", Start: 3723.5, End: 3725.25})
		}
	}
}

const webCues = "WEBVTT - a title\nKind: captions\n\nNOTE not\nspoken\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:01.000 --> 00:02.500 line:0\n" +
	"<v Ann>One</v> &amp;\n<00:02.000><c.loud>two.</c>\n\n00:03.000-->00:04.000\n♪\n\n3\n01:02:03.500 --> 01:02:05.250\n42\n"

func TestWebVTTReadsAsSRTDoes(t *testing.T) {
	for _, name := range []string{"a.vtt", "a.txt"} {
		wantItems(t, name, webCues, Item{ID: "0001", Text: "One & two.", Start: 1, End: 2.5}, Item{ID: "0003", Text: "42", Start: 3723.5, End: 3725.25})
	}
}

func TestLooseWebVTTKeepsItsWords(t *testing.T) {
	const loose = "WEBVTT\n\n00:01.000 --> 00:02.000\n \nIf x < 3 and y > 4\n \nnext\n00:03.000 --> 00:04.000\nTwo\n3\n00:05.000 --> 00:06.000\nThree"
	wantItems(t, "a.vtt", loose, Item{ID: "0001", Text: "If x < 3 and y > 4", Start: 1, End: 2},
		Item{ID: "0002", Text: "Two", Start: 3, End: 4}, Item{ID: "0003", Text: "Three", Start: 5, End: 6})
}

func TestCuesMayHoldATimeAndEndInAStrayNumber(t *testing.T) {
	list := wantItems(t, "a.srt", "1\n00:00:01,000 --> 00:00:02,000\n<i>At\n10:30 tonight.</i>\n\n2\n", Item{ID: "0001", Text: "At 10:30 tonight.", Start: 1, End: 2})
	if len(list.Warnings) != 1 || !strings.Contains(list.Warnings[0], "line 6: the file ends") {
		t.Errorf("got %q", list.Warnings)
	}
}

func TestHeadersAreToldFromDataAndFromSentences(t *testing.T) {
	want := []Item{{ID: "0001", Text: "Welcome"}, {ID: "0002", Text: "Enter your ID"}}
	wantItems(t, "a.csv", "Name,Text,Type\nintro,Welcome,text\nid,Enter your ID,text\n", want...)
	wantItems(t, "a.txt", "Filename\tText\na\tWelcome\nb\tEnter your ID\n", want...)
	for _, first := range []string{"Call, text, or write", "Call,text,or write.", "WEBVTT is a format"} {
		wantItems(t, "a.txt", first+"\nOne, two, three\n", Item{ID: "0001", Text: first}, Item{ID: "0002", Text: "One, two, three"})
	}
	for content, warning := range map[string]string{
		"a,Lost\nid,text\n,Welcome\n":                "line 1: the row is above the header",
		"text\nLost.\nBy phone, text, id\nx,Welcome": "line 2: the row is above the header",
		"Key,Text,Comment\nid,text,notes\n":          "line 2: the row looks like a header",
	} {
		if list, err := load(t, "a.csv", content); err != nil || !strings.Contains(fmt.Sprint(list.Warnings), warning) {
			t.Errorf("%q gave %+v and %v, want %q", content, list, err, warning)
		}
	}
}

func TestChaptersComeInNaturalOrder(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"Chapter 10.txt", "chapter 2.MD", "Chapter 01.txt", "Chapter 2b.txt", "._Chapter 01.txt", "cover.png"} {
		write(t, filepath.Join(folder, name), "# Title\r\n\r\n"+name)
	}
	write(t, filepath.Join(folder, "empty.txt"), "\n")
	list, err := Load(folder, "")
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, item := range list.Items {
		ids = append(ids, item.ID)
	}
	if got := strings.Join(ids, "|"); got != "Chapter 01|chapter 2|Chapter 2b|Chapter 10" || list.Items[0].Text != "# Title\n\nChapter 01.txt" || len(list.Warnings) != 1 {
		t.Errorf("got %s and %+v", got, list)
	}
	write(t, filepath.Join(folder, "Chapter 10.md"), "Again.")
	if _, err := Load(folder, ""); err == nil || !strings.Contains(err.Error(), "duplicate") {
		t.Errorf("got %v for two chapters of one name", err)
	}
}

var faultyLists = []struct{ name, content, want string }{
	{"a.csv", "id,text\na,\"one\ntwo\"\nb,\n", "line 4: there is no text"},
	{"a.csv", "id,text\na,One, two\n", "line 2: there are 3 cells"},
	{"a.csv", "id,text\na,\"One\nb,Two\n", "line 2: a cell opens a quote"},
	{"a.csv", "id,text\na,\"One\nb,\"Two\"\n", "line 2: a cell opens a quote"},
	{"a.csv", "name,words\na,One\n", "line 1: no column is headed text"},
	{"a.csv", "text,Text\na,b\n", "line 1: two columns"},
	{"a.csv", "text,speed\na,fast\n", "line 2: the speed"},
	{"a.csv", "text,speed\na,NaN\n", "line 2: the speed"},
	{"a.csv", "text,speed\na,0\n", "line 2: the speed"},
	{"a.csv", "text;seed\na;1.000\n", "line 2: the seed"},
	{"a.csv", "text,seed\na,1.23E+18\n", "line 2: the seed"},
	{"a.csv", "text,voice,ref\na,b,c.wav\n", "line 2: there is both"},
	{"a.csv", "id,text\n0002,a\n,b\n", `line 3: the id "0002" is a duplicate of that at a.csv, line 2`},
	{"a.csv", "id,text\nStraße,a\nSTRASSE,b\n", "line 3: the id"},
	{"a.csv", "id,text\ncaf\u00e9,a\nCAFE\u0301,b\n", "line 3: the id"},
	{"a.csv", "id,text\n", "nothing to speak"},
	{"a.csv", "text\n\xCF\xF0\xE8\xE2\xE5\xF2\n", "line 2 is not valid UTF-8"},
	{"a.csv", "text\ncafé\ncaf\xE9\n", "line 3 is not valid UTF-8"},
	{"a.tsv", "id\ttext\na\t\"Hello there,\nb\tand goodbye.\"\nc\tThree.\n", "line 2: a cell opens a quote that is closed only in a later row"},
	{"a.jsonl", `{"text":"a\r\n\tb"}` + "\n" + `{"text":"\u001b[32mb"}`, "line 2: text holds the control character U+001B"},
	{"a.xlsx", "PK\x03\x04", "save it as CSV"},
	{"a.jsonl", "{\"text\":\"a\"}\n\n{\"text\":\"b\"\n{\"text\":\"c\"}\n", "line 3: this is not valid JSON"},
	{"a.jsonl", "{\"text\":\"a\"}\n\"b\"\n", "line 2: this is not a JSON object"},
	{"a.jsonl", `{"text":["a"]}`, "line 1: text must be"},
	{"a.jsonl", `{"text":"a","text":"b"}`, "line 1: text is given twice"},
	{"a.jsonl", `{"text":"a","seed":-1}`, "line 1: the seed"},
	{"a.srt", "1\n00:00:02,000 --> 00:00:01,000\nOne\n", "line 2: the cue must end after"},
	{"a.srt", cues + "\n4\n02:00:00,000 -> 02:00:01,000\nFour\n", "line 15: cannot read the times"},
	{"a.vtt", webCues + "\n4.000 --> 5.000\nFour\n", "line 22: cannot read the times"},
	{"a.vtt", webCues + "\n00:04.000 -> 00:05.000\nFour\n", `line 22: "00:04.000 -> 00:05.000" is in no cue`},
	{"a.srt", "Hello\nthere\n", "line 1: there is text before"},
	{"a.txt", strings.Repeat("a\n", MaxItems+1), "limit of 100000 items"},
	{"a.txt", strings.Repeat("a", MaxBytes+1), "limit of 16 MiB"},
}

func TestFaultsGiveTheirLine(t *testing.T) {
	for _, c := range faultyLists {
		_, err := load(t, c.name, c.content)
		if faults, _ := errors.AsType[Faults](err); err == nil || !strings.Contains(err.Error(), c.want) || len(faults) > 1 {
			t.Errorf("%.60q: got %v, want only %q", c.content, err, c.want)
		}
	}
	_, err := load(t, "a.jsonl", "{\n{\"text\":\"a\"}\n{}\n")
	if faults, _ := errors.AsType[Faults](err); len(faults) != 2 || !strings.Contains(faults[1].Error(), "line 3") {
		t.Errorf("got %v, want both faults", err)
	}
}

func TestIDsAreSafeNamesOnEverySystem(t *testing.T) {
	read := func(id string) error {
		_, err := Read(strings.NewReader(fmt.Sprintf(`{"id":%q,"text":"a"}`, id)), "list", "")
		return err
	}
	for _, id := range []string{"../a", "..", "/a", `a\b`, "C:a", "a\nb", "a?", ".syrinx", "NUL", "com1.a", "Manifest.jsonl", strings.Repeat("é", 121)} {
		if err := read(id); err == nil || !strings.Contains(err.Error(), "line 1: the id") {
			t.Errorf("%q: got %v", id, err)
		}
	}
	for _, id := range []string{"第一章", "Ünï cödé", "a..b", "-a", "console", "👩\u200d🚀", "نامه\u200cها"} {
		if err := read(id); err != nil {
			t.Errorf("%q: got %v", id, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(cues)
	f.Add(webCues)
	for _, content := range sameLists {
		f.Add(content)
	}
	for _, c := range faultyLists {
		f.Add(c.content[:min(len(c.content), 400)])
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, format := range []string{"", "jsonl", "csv", "srt", "vtt"} {
			list, err := Read(strings.NewReader(content), "list", format)
			if err != nil {
				continue
			}
			seen := map[string]bool{}
			for _, item := range list.Items {
				name := strings.ToLower(item.ID) + ".wav"
				if item.Text == "" || seen[name] || !filepath.IsLocal(name) || filepath.Base(name) != name {
					t.Fatalf("%s: got %+v", format, item)
				}
				seen[name] = true
			}
		}
	})
}
