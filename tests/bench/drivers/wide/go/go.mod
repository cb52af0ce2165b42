module wide

go 1.25

require seepient v0.0.0

replace seepient => ../../../../../src/bindings/go
