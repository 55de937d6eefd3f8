package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// running is the service on a port of its own.
type running struct {
	*service
	url    string
	client *http.Client
	stop   func()
}

func testConfig(t *testing.T) config {
	return config{graph: filepath.Join(t.TempDir(), "payments.graph"), saveEvery: time.Hour, timeout: time.Minute, callMemory: 256 << 20}
}

func start(t *testing.T, c config) *running {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s, err := open(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- errors.Join(s.serve(ctx, listener), s.close()) }()
	r := &running{service: s, url: "http://" + listener.Addr().String(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}}
	r.stop = sync.OnceFunc(func() {
		r.client.CloseIdleConnections()
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.stop)
	return r
}

// send takes a request such as "GET /metrics". A body that is no string goes as JSON.
func (r *running) send(request string, body any, headers ...string) (status int, answer []byte, err error) {
	text, isText := body.(string)
	data := []byte(text)
	if !isText && body != nil {
		data, _ = json.Marshal(body)
	}
	method, path, _ := strings.Cut(request, " ")
	out, err := http.NewRequestWithContext(context.Background(), method, r.url+path, bytes.NewReader(data))
	if err != nil {
		return 0, nil, err
	}
	for i := 0; i < len(headers); i += 2 {
		out.Header.Set(headers[i], headers[i+1])
	}
	out.Host = out.Header.Get("Host")
	response, err := r.client.Do(out)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// expect requires success with the JSON of an answer, or with none for nil.
func (r *running) expect(request string, body, answer any) error {
	var want []byte
	if answer != nil {
		want, _ = json.Marshal(answer)
	}
	status, got, err := r.send(request, body)
	if err == nil && (status >= 300 || !bytes.Equal(bytes.TrimSpace(got), want)) {
		err = fmt.Errorf("%s gave %d %s, want %s", request, status, got, want)
	}
	return err
}

func TestRequests(t *testing.T) {
	c := testConfig(t)
	c.callMemory = 4 << 20
	r := start(t, c)
	const transfer = `{"source": 1, "target": %d, "amount": 500, "at": "2026-03-01T09:00:00Z"}`
	for _, step := range []struct {
		request, body string
		status        int
		answer        string
		headers       []string
	}{
		{"POST /accounts", `[{"id": 1, "holder": "Ann", "flagged": true}, {"id": 2, "holder": "Bob"}]`, 204, "", nil},
		{"POST /transfers", fmt.Sprintf("["+transfer+"]", 2), 204, "", nil},
		{"POST /transfers", fmt.Sprintf("["+transfer+","+transfer+"]", 2, 9), 422, "9", nil},
		{"POST /transfers", `[{"source": 1, "target": 2}]`, 400, "amount", nil},
		{"POST /transfers", `[{"sauce": 1}]`, 400, "sauce", nil},
		{"GET /accounts/1/risk", "", 200, `"transfers":1,"amount":500`, nil},
		{"GET /accounts/2/risk", "", 200, `"flaggedPayers":[1]`, nil},
		{"GET /accounts/3/risk", "", 404, "", nil},
		{"GET /accounts/x/risk", "", 400, "", nil},
		{"GET /conduits?from=yesterday", "", 400, "", nil},
		{"POST /query", "MATCH (a) RETURN a.holdr", 400, "holder", nil},
		{"POST /query", "MATCH (a) RETURN 1 / (a.id - 1)", 422, "query:1:", nil},
		{"POST /query", "UNWIND range(1, 9000000) AS i RETURN i", 503, "limit for one call", nil},
		{"POST /save", "", 403, "", []string{"Sec-Fetch-Site", "cross-site"}},
		{"GET /metrics", "", 403, "", []string{"Host", "example.com"}},
		{"GET /metrics", "", 200, `gfqlc_call_seconds_count{outcome="out of memory",query="ad hoc"} 1`, nil},
		{"POST /save", "", 204, "", nil},
	} {
		status, answer, err := r.send(step.request, step.body, step.headers...)
		if err != nil || status != step.status || !strings.Contains(string(answer), step.answer) {
			t.Errorf("%s %s gave %d %s %v, want %d with %s", step.request, step.body, status, answer, err, step.status, step.answer)
		}
	}
	r.stop()

	// A damaged file must not pass for a missing one, which would be replaced by an empty graph.
	if err := os.Truncate(c.graph, 100); err != nil {
		t.Fatal(err)
	}
	if _, err := open(t.Context(), c); err == nil {
		t.Error("the service started from a file that is cut short")
	}
}
