package seepient

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A Schemer is a type that gives its own JSON Schema, as one with its own JSON form should.
type Schemer interface {
	JSONSchema() json.RawMessage
}

// SchemaFor makes the JSON Schema of what [encoding/json] reads into a T.
//
// A struct's fields are named by their json tags, and no others are accepted. A field is required
// unless it is a pointer, has omitempty or omitzero, or has a default. These tags add keywords:
//
//	description, title, format, pattern     text
//	minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf,
//	minLength, maxLength, minItems, maxItems, uniqueItems     JSON
//	default     a value
//	enum        values between commas, for the field or else its items
//
// For example:
//
//	Unit string `json:"unit" description:"Of the result" enum:"km,mi" default:"km"`
func SchemaFor[T any]() (json.RawMessage, error) {
	b := schemaBuilder{root: indirect(reflect.TypeFor[T]()), names: map[reflect.Type]string{}}
	schema := b.describe(b.root)
	if b.defs != nil {
		schema = schema.with("$defs", b.defs)
	}
	if b.err != nil {
		return nil, wrapError(ErrInvalidOption, b.err)
	}
	text, err := encode(schema)
	return json.RawMessage(text), err
}

// An object keeps its members in order, since a model writes them in the order that it sees.
type object []member

type member struct {
	key   string
	value any
}

func typed(name string) object { return object{{"type", name}} }

func (o object) with(key string, value any) object {
	others := slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.key == key })
	return append(others, member{key, value})
}

func (o object) get(key string) any {
	if i := slices.IndexFunc(o, func(m member) bool { return m.key == key }); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, m := range o {
		key, _ := encode(m.key) // a string always encodes
		value, err := encode(m.value)
		if err != nil {
			return nil, err
		}
		members[i] = key + ":" + value
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

type schemaBuilder struct {
	root   reflect.Type
	inside []reflect.Type
	names  map[reflect.Type]string // of the types that contain themselves
	defs   object
	err    error
}

func (b *schemaBuilder) fail(format string, arguments ...any) object {
	b.err = fmt.Errorf(format, arguments...)
	return object{}
}

// describe writes a type out in place, unless it contains itself.
func (b *schemaBuilder) describe(t reflect.Type) object {
	t = indirect(t)
	if slices.Contains(b.inside, t) && t.Name() != "" {
		if t == b.root {
			return object{{"$ref", "#"}}
		}
		if b.names[t] == "" {
			b.names[t] = fmt.Sprint("type", len(b.names)+1)
		}
	}
	if b.names[t] == "" {
		b.inside = append(b.inside, t)
		schema := b.form(t)
		b.inside = b.inside[:len(b.inside)-1]
		if b.names[t] == "" {
			return schema
		}
		b.defs = b.defs.with(b.names[t], schema)
	}
	return object{{"$ref", "#/$defs/" + b.names[t]}}
}

func (b *schemaBuilder) form(t reflect.Type) object {
	switch value := reflect.New(t).Interface().(type) {
	case Schemer:
		return b.parse(t, value.JSONSchema())
	case *time.Time:
		return typed("string").with("format", "date-time")
	case *json.Number:
		return typed("number")
	case json.Unmarshaler:
		return object{}
	case encoding.TextUnmarshaler:
		return typed("string")
	}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return typed("boolean")
	case kind == reflect.String:
		return typed("string")
	case reflect.Zero(t).CanInt():
		return typed("integer")
	case reflect.Zero(t).CanUint():
		return typed("integer").with("minimum", 0)
	case reflect.Zero(t).CanFloat():
		return typed("number")
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return typed("string").with("contentEncoding", "base64")
	case kind == reflect.Slice:
		return typed("array").with("items", b.describe(t.Elem()))
	case kind == reflect.Array:
		return typed("array").with("items", b.describe(t.Elem())).with("minItems", t.Len()).with("maxItems", t.Len())
	case kind == reflect.Map:
		return typed("object").with("additionalProperties", b.describe(t.Elem()))
	case kind == reflect.Struct:
		return b.structure(t)
	case kind == reflect.Interface && t.NumMethod() == 0:
		return object{}
	}
	return b.fail("JSON cannot be read into a %v. Use another type, or tag its field `json:\"-\"`", t)
}

func (b *schemaBuilder) parse(t reflect.Type, schema json.RawMessage) object {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(schema, &members); err != nil {
		return b.fail("the JSONSchema of %v is no JSON object: %w", t, err)
	}
	parsed := object{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		parsed = parsed.with(key, members[key])
	}
	return parsed
}

// Other members are refused, or "PATH" would get past the checks of "path" and still fill its field.
func (b *schemaBuilder) structure(t reflect.Type) object {
	properties, required := object{}, []string{}
	for _, f := range jsonFields(t) {
		schema := b.describe(f.Type)
		if f.has("string") && slices.Contains([]any{"integer", "number", "boolean"}, schema.get("type")) {
			schema = typed("string")
		}
		properties = append(properties, member{f.name, b.annotate(schema, f)})
		_, hasDefault := f.Tag.Lookup("default")
		if f.Type.Kind() != reflect.Pointer && !f.has("omitempty") && !f.has("omitzero") && !hasDefault {
			required = append(required, f.name)
		}
	}
	return typed("object").with("properties", properties).with("required", required).with("additionalProperties", false)
}

var (
	textKeywords = []string{"title", "description", "format", "pattern"}
	jsonKeywords = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "uniqueItems"}
)

func (b *schemaBuilder) annotate(schema object, f field) object {
	if list, ok := f.Tag.Lookup("enum"); ok {
		if items, ok := schema.get("items").(object); ok {
			schema = schema.with("items", b.enumerate(items, f, list))
		} else {
			schema = b.enumerate(schema, f, list)
		}
	}
	for _, keyword := range jsonKeywords {
		if text, ok := f.Tag.Lookup(keyword); ok {
			schema = schema.with(keyword, b.literal(nil, f, text))
		}
	}
	if text, ok := f.Tag.Lookup("default"); ok {
		schema = schema.with("default", b.literal(schema, f, text))
	}
	for _, keyword := range textKeywords {
		if text, ok := f.Tag.Lookup(keyword); ok {
			schema = schema.with(keyword, text)
		}
	}
	if f.Type.Kind() == reflect.Pointer {
		return nullable(schema)
	}
	return schema
}

// nullable leaves the annotations outside, where a model and the filling of defaults find them.
func nullable(schema object) object {
	var inner, outer object
	for _, m := range schema {
		if m.key == "title" || m.key == "description" || m.key == "default" {
			outer = append(outer, m)
		} else {
			inner = append(inner, m)
		}
	}
	return outer.with("anyOf", []object{inner, typed("null")})
}

func (b *schemaBuilder) enumerate(schema object, f field, list string) object {
	var values []any
	for text := range strings.SplitSeq(list, ",") {
		values = append(values, b.literal(schema, f, strings.TrimSpace(text)))
	}
	return schema.with("enum", values)
}

// literal reads a tag's value: as it stands for a string, and as JSON for anything else.
func (b *schemaBuilder) literal(schema object, f field, text string) any {
	if kind, _ := encode(schema.get("type")); kind == `"string"` {
		return text
	}
	if !json.Valid([]byte(text)) {
		return b.fail("%q in the tag of the field %s is not JSON", text, f.Name)
	}
	return json.RawMessage(text)
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

type field struct {
	reflect.StructField
	name    string
	options []string
	rank    int // of fields that share a name, the lowest wins: the shallowest, then the tagged
}

func (f field) has(option string) bool { return slices.Contains(f.options, option) }

// jsonFields are those that encoding/json sees, with embedded structs flattened.
func jsonFields(t reflect.Type) []field {
	all := collectFields([]reflect.Type{t})
	var winners []field
	for i, f := range all {
		beats := func(other field) bool { return other.name == f.name && other.rank <= f.rank }
		if !slices.ContainsFunc(all[:i], beats) && !slices.ContainsFunc(all[i+1:], beats) {
			winners = append(winners, f)
		}
	}
	return winners
}

func collectFields(path []reflect.Type) (fields []field) {
	t := path[len(path)-1]
	for i := range t.NumField() {
		f := field{StructField: t.Field(i), rank: 2 * len(path)}
		tag := strings.Split(f.Tag.Get("json"), ",")
		f.name, f.options = tag[0], tag[1:]
		inner := indirect(f.Type)
		isEmbedded := f.Anonymous && inner.Kind() == reflect.Struct
		switch {
		case f.Tag.Get("json") == "-" || (!f.IsExported() && !isEmbedded):
		case f.name != "":
			fields = append(fields, f)
		case !isEmbedded:
			f.name, f.rank = f.Name, f.rank+1
			fields = append(fields, f)
		case !slices.Contains(path, inner):
			fields = append(fields, collectFields(append(slices.Clip(path), inner))...)
		}
	}
	return fields
}
