/* The keywords for arrays and for objects. */
#include "base/shape.h"
#include "tools/schema/checker.h"
#include "tools/schema/value.h"

/* The most names that an error lists, or searches for the nearest. */
enum { MAX_LISTED = 40, MAX_SEARCHED = 1000 };

static bool check_unique(sp_checker *checker, size_t count, const sp_place *at)
{
    sp_budget *budget = &checker->matcher.budget;
    if (count < 2 || !sp_budget_spend(budget, 8 * sp_budget_weigh(at->value)))
        return true;
    const sp_json *repeat = sp_values_find_repeat(at->value, count, &budget->no_memory);
    sp_buf *out = repeat ? sp_fault_begin(checker, at, NULL) : NULL;
    if (out) {
        sp_buf_add(out, "has ");
        sp_describe_value(out, repeat);
        sp_buf_add(out, " more than once; keep one.");
    }
    return !repeat && !budget->no_memory;
}

static bool check_contains(sp_checker *checker, const sp_schema *schema, const sp_place *at)
{
    size_t count = 0;
    sp_place item = {sp_json_first(at->value), at};
    for (; item.value; item.value = sp_json_next(item.value))
        count += sp_check_quietly(checker, schema->contains, &item);
    return sp_check_span(checker, schema->contains_count, count, "`contains`-matching item", at);
}

bool sp_check_array(sp_checker *checker, const sp_schema *schema, const sp_place *at)
{
    size_t count = sp_json_count(at->value);
    sp_budget_spend(&checker->matcher.budget, count / 4);
    bool valid = sp_check_span(checker, schema->item_count, count, "item", at);
    sp_place item = {sp_json_first(at->value), at};
    for (; item.value && sp_check_goes_on(checker, valid); item.index++) {
        bool in_prefix = item.index < schema->prefix_items.count;
        const sp_schema *rule = in_prefix ? schema->prefix_items.items[item.index] : schema->items;
        if (!rule)
            break;
        valid &= sp_check(checker, rule, &item);
        item.value = sp_json_next(item.value);
    }
    if (schema->contains && sp_check_goes_on(checker, valid))
        valid &= check_contains(checker, schema, at);
    if (schema->unique_items && sp_check_goes_on(checker, valid))
        valid &= check_unique(checker, count, at);
    return valid;
}

static void describe_missing(sp_buf *out, const sp_rule *property)
{
    const sp_schema *schema = property ? property->schema : NULL;
    while (schema && !schema->types && schema->reference)
        schema = schema->reference;
    sp_buf_add(out, "is missing; add it");
    if (schema && (schema->types || schema->choices[0].source || schema->choices[1].source)) {
        const sp_choices *choices = &schema->choices[!schema->choices[0].source];
        sp_buf_add(out, " as ");
        if (choices->source)
            sp_describe_choices(out, choices);
        else
            sp_describe_types(out, schema->types);
    }
    sp_buf_add_char(out, '.');
}

static void report_missing(sp_checker *checker, const sp_schema *schema, const sp_place *at)
{
    bool *present = calloc(schema->required.count, sizeof *present);
    if (!present) {
        checker->matcher.budget.no_memory = true;
        return;
    }
    SP_JSON_EACH (member, at->value) {
        const sp_rule *rule = sp_rules_find(schema->required, sp_json_key(member));
        if (rule)
            present[rule - schema->required.items] = true;
    }
    for (size_t i = 0; i < schema->required.count; i++) {
        const char *name = schema->required.items[i].name;
        sp_buf *out = present[i] ? NULL : sp_fault_begin(checker, at, name);
        if (out)
            describe_missing(out, sp_rules_find(schema->properties, name));
    }
    free(present);
}

static bool report_unknown(sp_checker *checker, const sp_schema *schema, const sp_place *member)
{
    sp_buf *out = sp_fault_begin(checker, member, NULL);
    if (!out)
        return false;
    const sp_rules *known = &schema->properties;
    const char *key = sp_json_key(member->value);
    sp_nearest nearest = {0};
    for (size_t i = 0; i < SP_MIN(known->count, MAX_SEARCHED); i++)
        sp_nearest_offer(&nearest, key, known->items[i].name);
    if (nearest.best && nearest.distance <= (strlen(key) + 1) / 3) {
        sp_buf_format(out, "is not allowed. Did you mean `%s`?", nearest.best);
        return false;
    }
    sp_buf_add(out, "is not allowed; leave it out.");
    for (size_t i = 0; known->count <= MAX_LISTED && i < known->count; i++)
        sp_buf_format(out, "%s `%s`%s", i ? "" : " The known names are", known->items[i].name,
                      i + 1 < known->count ? "," : ".");
    return false;
}

static bool check_member(sp_checker *checker, const sp_schema *schema, const sp_place *member)
{
    const char *key = sp_json_key(member->value);
    if (schema->property_names &&
        !sp_check(checker, schema->property_names,
                  &(sp_place){member->value, member->parent, .is_name = true}))
        return false;

    const sp_rule *property = sp_rules_find(schema->properties, key);
    bool is_known = property;
    bool valid = !property || sp_check(checker, property->schema, member);
    for (size_t i = 0; i < schema->pattern_properties.count && valid; i++) {
        const sp_rule *rule = &schema->pattern_properties.items[i];
        if (sp_pattern_matches(rule->pattern, key, &checker->matcher)) {
            is_known = true;
            valid = sp_check(checker, rule->schema, member);
        }
    }
    if (!is_known && schema->other_properties)
        valid = schema->other_properties->refuses_all
                    ? report_unknown(checker, schema, member)
                    : sp_check(checker, schema->other_properties, member);
    for (size_t i = 0; i < SP_COUNT(schema->dependents) && valid; i++) {
        const sp_rule *rule = sp_rules_find(schema->dependents[i], key);
        valid = !rule || sp_check(checker, rule->schema, member->parent);
    }
    return valid;
}

bool sp_check_object(sp_checker *checker, const sp_schema *schema, const sp_place *at)
{
    size_t count = 0;
    size_t required = 0;
    bool has_nested = false;
    SP_JSON_EACH (member, at->value) {
        count++;
        required += sp_rules_find(schema->required, sp_json_key(member)) != NULL;
        has_nested |= sp_json_first(member) != NULL;
    }
    sp_budget_spend(&checker->matcher.budget, count);
    bool valid = required >= schema->required.count;
    if (!valid && checker->room)
        report_missing(checker, schema, at);
    valid &= sp_check_span(checker, schema->member_count, count, "member", at);

    /* Flat members come first, so that the wrong branch of a recursive union fails on its tag
     * before it descends. Otherwise the work would double with each level. */
    for (int nested = 0; nested <= has_nested; nested++) {
        sp_place member = {sp_json_first(at->value), at};
        for (; member.value && sp_check_goes_on(checker, valid);
             member.value = sp_json_next(member.value))
            if ((sp_json_first(member.value) != NULL) == nested)
                valid &= check_member(checker, schema, &member);
    }
    return valid;
}
