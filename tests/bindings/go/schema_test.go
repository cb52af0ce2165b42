package tests

import (
	"context"
	"encoding/json"
	"net/netip"
	"strings"
	"testing"
	"time"

	"seepient"
)

func schema[T any](t *testing.T, want string) {
	t.Helper()
	same(t, string(must(seepient.SchemaFor[T]())), strings.NewReplacer("'", `"`, "\n", "", "\t", "").Replace(want))
	must(newClient(t, seepient.WithOutput[T]()).NewAgent()) // the library takes it too
}

type colour string

func (colour) JSONSchema() json.RawMessage { return []byte(`{"type":"string","enum":["red"]}`) }

func TestTypesHaveTheirSchemas(t *testing.T) {
	schema[[]uint16](t, `{'type':'array','items':{'type':'integer','minimum':0}}`)
	schema[[2]bool](t, `{'type':'array','items':{'type':'boolean'},'minItems':2,'maxItems':2}`)
	schema[map[string]any](t, `{'type':'object','additionalProperties':{}}`)
	schema[[]byte](t, `{'type':'string','contentEncoding':'base64'}`)
	schema[*time.Time](t, `{'type':'string','format':'date-time'}`)
	schema[netip.Addr](t, `{'type':'string'}`)
	schema[json.RawMessage](t, `{}`)
	schema[colour](t, `{'enum':['red'],'type':'string'}`)
}

func TestTagsBecomeKeywordsAndFieldsKeepTheirOrder(t *testing.T) {
	schema[struct {
		Z      float64 `json:"z" description:"a < b" maximum:"1.5"`
		Sizes  []int   `json:"sizes,omitempty" enum:"1, 2" minItems:"1"`
		ID     int64   `json:"id,string"`
		Note   *string `description:"d" maxLength:"9"`
		Colour colour  `json:"colour" default:"red"`
		Skip   func()  `json:"-"`
		_      int
	}](t, `{'type':'object','properties':{
		'z':{'type':'number','maximum':1.5,'description':'a < b'},
		'sizes':{'type':'array','items':{'type':'integer','enum':[1,2]},'minItems':1},
		'id':{'type':'string'},
		'Note':{'description':'d','anyOf':[{'type':'string','maxLength':9},{'type':'null'}]},
		'colour':{'enum':['red'],'type':'string','default':'red'}},
		'required':['z','id'],'additionalProperties':false}`)
}

func TestEmbeddedFieldsAreThoseThatJSONSees(t *testing.T) {
	type Left struct{ Clash, Hidden, Kept bool }
	type Right struct{ Clash bool }
	type whole struct {
		Left
		*Right
		Hidden string
	}
	same(t, string(must(json.Marshal(whole{Right: &Right{}}))), `{"Kept":false,"Hidden":""}`)
	schema[whole](t, `{'type':'object','properties':{'Kept':{'type':'boolean'},'Hidden':{'type':'string'}},
		'required':['Kept','Hidden'],'additionalProperties':false}`)
}

func TestATypeMayContainItself(t *testing.T) {
	type node struct{ Kids []node }
	const form = `{'type':'object','properties':{'Kids':{'type':'array','items':{'$ref':'#'}}},'required':['Kids'],'additionalProperties':false}`
	schema[node](t, form)
	schema[[]node](t, `{'type':'array','items':{'$ref':'#/$defs/type1'},'$defs':{'type1':`+
		strings.Replace(form, "#", "#/$defs/type1", 1)+`}}`)
}

func TestATypeThatJSONCannotFillIsRefused(t *testing.T) {
	bad := seepient.NewTool("bad", "", func(context.Context, struct{ C chan int }) (int, error) { return 0, nil })
	_, err := seepient.New(seepient.WithTools(bad))
	fails(t, err, seepient.ErrInvalidOption)
	contains(t, err.Error(), "the tool bad")
	_, err = seepient.SchemaFor[struct {
		N int `minimum:"one"`
	}]()
	contains(t, fails(t, err, seepient.ErrInvalidOption).Message, "field N")
}
