/*
 * The events of a stream come in a few forms, and differ only in their strings and numbers. Making
 * and freeing a tree for each costs more than all else in streaming, so the trees of recent forms
 * are kept, and only the values that have changed are parsed. For one thread at a time.
 */
#ifndef SP_BASE_JSON_FORMS_H
#define SP_BASE_JSON_FORMS_H

#include "base/json.h"

typedef struct sp_json_forms sp_json_forms;

/* NULL if memory runs out. */
sp_json_forms *sp_json_forms_new(void);
void sp_json_forms_free(sp_json_forms *forms);

/* Gives what sp_json_parse_lenient() would. Give it back before the next call. */
sp_error *sp_json_forms_parse(sp_json_forms *forms, sp_text text, sp_json **json);
void sp_json_forms_give_back(sp_json_forms *forms, sp_json *json);

#endif
