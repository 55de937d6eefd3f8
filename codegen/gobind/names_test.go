package gobind

import "testing"

func TestExported(t *testing.T) {
	for name, want := range map[string]string{
		"id": "ID", "personId": "PersonID", "tag_ids": "TagIDs", "tagIDs": "TagIDs", "HTTPServer": "HTTPServer",
		"IS_LOCATED_IN": "IsLocatedIn", "locationIP": "LocationIP", "person1Id": "Person1ID",
		"count(DISTINCT b)": "CountDistinctB", "p.name": "PName", "type": "Type",
		"größe": "Größe", "ß": "Xß", "名前": "X名前", "1 + 2": "X12", "": "X",
	} {
		if got := exported(name); got != want {
			t.Errorf("%q became %s, want %s", name, got, want)
		}
	}
}
