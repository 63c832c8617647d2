package core

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// Key is an item's unique place in a list, which ascends field by field. A page token holds the last Key served,
// so items that come and go between pages do not shift the others.
type Key struct {
	Group int64
	Order int64
	Name  string
}

func (k Key) compare(other Key) int {
	if c := cmp.Or(cmp.Compare(k.Group, other.Group), cmp.Compare(k.Order, other.Order)); c != 0 {
		return c
	}
	return cmp.Compare(k.Name, other.Name)
}

// Paging is how one list method is cut into pages.
type Paging struct {
	// SizeParam is the query parameter that asks for a size.
	SizeParam    string
	Default, Cap int
}

// Page returns the page of items that the request asks for, and the next page's token if there is more.
func Page[T any](r *Request, p Paging, items []T, key func(T) Key) (page []T, next string, err error) {
	size, err := p.size(r)
	if err != nil {
		return nil, "", err
	}
	last, err := parseToken(r.Query.Get("pageToken"))
	if err != nil {
		return nil, "", err
	}
	type keyed struct {
		key  Key
		item T
	}
	rest := make([]keyed, 0, len(items))
	for _, item := range items {
		if k := key(item); k.compare(last) > 0 {
			rest = append(rest, keyed{k, item})
		}
	}
	slices.SortFunc(rest, func(a, b keyed) int { return a.key.compare(b.key) })
	for _, entry := range rest[:min(size, len(rest))] {
		page, last = append(page, entry.item), entry.key
	}
	if len(rest) <= size {
		return page, "", nil
	}
	token, err := json.Marshal(last)
	return page, base64.RawURLEncoding.EncodeToString(token), err
}

func (p Paging) size(r *Request) (int, error) {
	asked, err := strconv.Atoi(cmp.Or(r.Query.Get(p.SizeParam), "0"))
	if err != nil || asked < 0 {
		return 0, Errorf(InvalidArgument, "Invalid value at '%s': %q", p.SizeParam, r.Query.Get(p.SizeParam))
	}
	size := min(cmp.Or(asked, p.Default), cmp.Or(r.host.core.opts.PageCap, p.Cap))
	if short, ok := r.Fault(ShortPage); ok {
		size = min(size, short.PageSize)
	}
	return size, nil
}

func parseToken(token string) (Key, error) {
	last := Key{Group: math.MinInt64}
	if token == "" {
		return last, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(raw, &last) != nil {
		return last, Errorf(InvalidArgument, "Invalid page token.")
	}
	return last, nil
}
