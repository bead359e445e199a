package store_test

import (
	"example.com/prr/internal/host"
	"example.com/prr/internal/store"
)

var (
	_ host.Journal = (*store.Journal)(nil)
	_ host.Cache   = (*store.Cache)(nil)
)
