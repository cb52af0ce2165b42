/*
 * One options document over another: a run's over its runtime's, or a switch of model over an
 * agent's. A key given for one endpoint never follows a change of endpoint.
 */
#ifndef SP_API_LAYER_H
#define SP_API_LAYER_H

#include "base/json.h"

/* The part of a document that a runtime passes on to its runs, or NULL if memory runs out. */
sp_json *sp_layer_for_runtime(const sp_json *document);

/* INVALID_OPTION if the runtime was given a restriction that the document would be free of. */
sp_error *sp_layer_check_restrictions(const sp_json *document, const sp_json *defaults);

/* Adds what the document lacks. False if memory runs out. */
bool sp_layer_inherit(sp_json *document, const sp_json *defaults);

/* Removes the choice of model that `changes` supersede. */
void sp_layer_drop_choice(sp_json *document, const sp_json *changes);

#endif
