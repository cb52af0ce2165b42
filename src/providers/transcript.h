/*
 * The request body of one conversation with one target. Each message is encoded once: a step cuts
 * off the tail, appends what is new and writes the tail again.
 */
#ifndef SP_PROVIDERS_TRANSCRIPT_H
#define SP_PROVIDERS_TRANSCRIPT_H

#include "base/json.h"
#include "base/message.h"
#include "providers/vendor.h"

typedef struct sp_transcript sp_transcript;

typedef enum {
    SP_THINKING_UNSET,
    SP_THINKING_OFF,
    SP_THINKING_MINIMAL,
    SP_THINKING_LOW,
    SP_THINKING_MEDIUM,
    SP_THINKING_HIGH,
} sp_thinking;

/* The names in JSON, in the order of the values, for SP_FIELD_CHOICE. */
extern const char *const sp_thinking_names[];

typedef enum { SP_CHOICE_AUTO, SP_CHOICE_NONE, SP_CHOICE_REQUIRED, SP_CHOICE_NAMED } sp_tool_choice;

/* What the catalogue says of a model. Zeroed, it is a model that nothing is known of. */
typedef struct {
    bool known;
    bool reasons;
    bool sees_images;
    bool no_temperature;
    unsigned refused_levels; /* 1 << each sp_thinking that it refuses; the nearest other is sent */
    int64_t max_output_tokens;
} sp_model_facts;

/* Zero is the default of each but the target. */
typedef struct {
    sp_target target;
    sp_model_facts facts;
    const char *system;
    const sp_tool_spec *tools;
    size_t tool_count;
    bool has_temperature;
    double temperature;
    int64_t max_tokens;
    sp_tool_choice tool_choice;
    const char *tool_name; /* with SP_CHOICE_NAMED */
    sp_thinking thinking;
    const sp_json *output_schema;
    bool no_caching;
} sp_transcript_setup;

/* Copies the setup; what that points to outlives the transcript. NULL if memory runs out. */
sp_transcript *sp_transcript_new(const sp_transcript_setup *setup);
void sp_transcript_free(sp_transcript *transcript);

/* Gives the body for `history`, which is that of the last update with any more at its end. The body
 * is valid until the next update. The only error is NO_MEMORY, after which it can be used again. */
sp_error *sp_transcript_update(sp_transcript *transcript, const sp_history *history,
                               bool is_first_step, sp_text *body);

/* Codecs send some of a message's opaque data back as JSON. This checks that a message which was
 * read from a file or a store cannot break out of its place in the body that way. */
sp_error *sp_transcript_check_saved(const sp_message *message);
sp_error *sp_transcript_check_part(const sp_message *message, const sp_part *part);

#endif
