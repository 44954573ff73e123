package cpu

import (
	"bytes"
	"testing"
)

func TestSlabsKeepTheirPartsApartAndEndWithTheLast(t *testing.T) {
	var s slabs
	var parts []memory
	for i := range 2 * slabBytes / mostSharedBytes {
		part, err := s.allocate(mostSharedBytes - 100)
		if err != nil {
			t.Fatal(err)
		}
		part.bytes[0], part.bytes[len(part.bytes)-1] = byte(i+1), byte(i+1)
		parts = append(parts, part)
	}
	for i := range parts {
		kept := parts[i].bytes
		if kept[0] != byte(i+1) || kept[len(kept)-1] != byte(i+1) {
			t.Fatalf("part %d was changed by its neighbour", i)
		}
		if parts[i].Release(); i == 0 && kept[0] != 0 {
			t.Error("a part that was released keeps its pages")
		}
	}
	if s.current.bytes != nil {
		t.Error("an empty slab is still mapped")
	}
	again, err := s.allocate(leastSharedBytes)
	if err != nil || !bytes.Equal(again.bytes, make([]byte, leastSharedBytes)) {
		t.Errorf("the next part is not new: %v", err)
	}
	again.Release()
}
