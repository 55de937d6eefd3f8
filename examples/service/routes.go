package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/gfqlc/gfqlc/examples/service/payments"
	"github.com/gfqlc/gfqlc/runtime"
)

const mostBodyBytes = 64 << 20

func (s *service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.metrics.handler())
	for pattern, handle := range map[string]func(*http.Request) (any, error){
		"POST /accounts":                  s.putAccounts,
		"POST /transfers":                 s.addTransfers,
		"DELETE /accounts/{id}/transfers": s.expireTransfers,
		"GET /accounts/{id}/risk":         s.getRisk,
		"GET /conduits":                   s.getConduits,
		"POST /query":                     s.postQuery,
		"POST /save":                      s.postSave,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), s.timeout)
			defer cancel()
			answer, err := handle(r.WithContext(ctx))
			respond(w, answer, err)
		})
	}
	return onlyLocal(http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, mostBodyBytes)))
}

// onlyLocal refuses a web page that has pointed a name of its own at this machine.
func onlyLocal(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host := (&url.URL{Host: r.Host}).Hostname(); host != "127.0.0.1" && host != "localhost" {
			http.Error(w, "use the host 127.0.0.1 or localhost", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func respond(w http.ResponseWriter, answer any, err error) {
	var body []byte
	if err == nil {
		body, err = json.Marshal(answer)
	}
	switch {
	case err != nil:
		http.Error(w, err.Error(), statusOf(err))
	case answer == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(body, '\n')) // the client has gone
	}
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, runtime.ErrNoRows):
		return http.StatusNotFound
	case errors.As(err, new(badRequest)), errors.Is(err, runtime.ErrArgument), errors.Is(err, runtime.ErrUnsupported):
		return http.StatusBadRequest
	case errors.As(err, new(*runtime.DataError)), errors.As(err, new(*runtime.Fault)):
		return http.StatusUnprocessableEntity
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled), errors.Is(err, runtime.ErrOutOfMemory):
		return http.StatusServiceUnavailable
	default:
		log.Print(err)
		return http.StatusInternalServerError
	}
}

func decode[T any](r *http.Request) (rows []T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&rows); err != nil {
		return nil, badRequest{err}
	}
	if decoder.More() {
		return nil, badRequest{errors.New("the body must be one list")}
	}
	return rows, nil
}

func idOf(r *http.Request) (int64, error) { return strconv.ParseInt(r.PathValue("id"), 10, 64) }

func timeOf(r *http.Request, name string) (time.Time, error) {
	return time.Parse(time.RFC3339, r.URL.Query().Get(name))
}

func (s *service) putAccounts(r *http.Request) (any, error) {
	accounts, err := decode[payments.Account](r)
	if err != nil {
		return nil, err
	}
	return nil, s.apply(r.Context(), payments.Changes{Put: payments.Tables{Account: accounts}})
}

func (s *service) addTransfers(r *http.Request) (any, error) {
	transfers, err := decode[payments.TransferEdge](r)
	if err != nil {
		return nil, err
	}
	for _, t := range transfers {
		if t.Amount <= 0 || t.Amount > 1e12 || t.At.IsZero() {
			return nil, badRequest{errors.New("a transfer needs a time, and an amount from 1 to 1,000,000,000,000")}
		}
	}
	return nil, s.apply(r.Context(), payments.Changes{Put: payments.Tables{Transfer: transfers}})
}

func (s *service) expireTransfers(r *http.Request) (any, error) {
	id, idErr := idOf(r)
	before, timeErr := timeOf(r, "before")
	if err := errors.Join(idErr, timeErr); err != nil {
		return nil, badRequest{err}
	}
	expired := payments.SelectExpired(payments.ExpiredParams{ID: id, Before: before})
	return nil, s.apply(r.Context(), payments.Changes{DeleteSelected: []runtime.Selection{expired}})
}

func (s *service) getRisk(r *http.Request) (any, error) {
	id, err := idOf(r)
	if err != nil {
		return nil, badRequest{err}
	}
	return s.riskOf(r.Context(), id)
}

func (s *service) getConduits(r *http.Request) (any, error) {
	from, fromErr := timeOf(r, "from")
	until, untilErr := timeOf(r, "until")
	if err := errors.Join(fromErr, untilErr); err != nil {
		return nil, badRequest{err}
	}
	return s.conduits(r.Context(), from, until)
}

func (s *service) postQuery(r *http.Request) (any, error) {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, badRequest{err}
	}
	return s.query(r.Context(), string(text))
}

func (s *service) postSave(r *http.Request) (any, error) { return nil, s.save(r.Context()) }
