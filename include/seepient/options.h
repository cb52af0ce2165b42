/*
 * Options: one JSON document (docs/options.md), and the functions and handles that JSON cannot
 * hold.
 *
 * Setters return nothing. The options remember the first one that failed, and every call that
 * takes them then reports it, so a restriction is never lost. A NULL string unsets an option.
 */
#ifndef SEEPIENT_OPTIONS_H
#define SEEPIENT_OPTIONS_H

#include <seepient/draft.h>
#include <seepient/event.h>

/* What the gate allows without asking. docs/consent.md has the table. */
typedef int32_t seepient_consent;
enum {
    SEEPIENT_CONSENT_DEFAULT = 0, /* reading the workspace, and listed tools that declare no risk */
    SEEPIENT_CONSENT_ASK_EVERYTHING = 1,
    SEEPIENT_CONSENT_EDIT_ENABLED = 2,
    SEEPIENT_CONSENT_AUTONOMOUS = 3,
};

/* Makes empty options. Never NULL, which would pass for the defaults: without memory, this and
 * _copy() give options that are spoilt. */
SEEPIENT_API seepient_options *seepient_options_new(void);

/* Makes a copy, which shares the user data of the original's callbacks. */
SEEPIENT_API seepient_options *seepient_options_copy(const seepient_options *options);
SEEPIENT_API void seepient_options_free(seepient_options *options);

/* Sets each top-level key of a JSON object; null unsets one. An unknown key is an error that
 * names its nearest match. After a failure the options are spoilt, as by any other setter. */
SEEPIENT_API seepient_status seepient_options_set_json(seepient_options *options, const char *json,
                                                       seepient_error **error);

/* Each sets the key of its name in docs/options.md. */
SEEPIENT_API void seepient_options_set_provider(seepient_options *options, const char *provider);
SEEPIENT_API void seepient_options_set_model(seepient_options *options, const char *model);
SEEPIENT_API void seepient_options_set_base_url(seepient_options *options, const char *url);
SEEPIENT_API void seepient_options_set_api_key(seepient_options *options, const char *key);
SEEPIENT_API void seepient_options_set_system_prompt(seepient_options *options, const char *prompt);
SEEPIENT_API void seepient_options_set_max_steps(seepient_options *options, int64_t steps);
SEEPIENT_API void seepient_options_set_max_tokens(seepient_options *options, int64_t tokens);
SEEPIENT_API void seepient_options_set_temperature(seepient_options *options, double temperature);
SEEPIENT_API void seepient_options_set_consent_mode(seepient_options *options,
                                                    seepient_consent mode);
SEEPIENT_API void seepient_options_set_cwd(seepient_options *options, const char *directory);
SEEPIENT_API void seepient_options_set_state_dir(seepient_options *options, const char *directory);

/* Whose rows these are. Unless `tenancy` says otherwise, it turns multi-tenant mode on. */
SEEPIENT_API void seepient_options_set_principal(seepient_options *options, const char *principal);

/* Asks for an answer that is JSON valid for this schema; see seepient_result_output(). */
SEEPIENT_API void seepient_options_set_output_schema(seepient_options *options, const char *schema);

/* Adds an API key or a tool's secret to `credentials`, for these options alone. */
SEEPIENT_API void seepient_options_set_secret(seepient_options *options, const char *id,
                                              const char *value);

/* Adds an image to the first prompt. */
SEEPIENT_API void seepient_options_add_image(seepient_options *options, const char *media_type,
                                             const void *bytes, size_t length);

/*
 * Tools. Those that you add are offered after those in the `tools` key. With neither, the model
 * gets the built-in tools. `schema` is a JSON Schema for the arguments, or NULL for none.
 * `function` may be NULL if you answer the tool's requests from a queue.
 */

/* A built-in tool or a group of them, such as "read_file" or "core". */
SEEPIENT_API void seepient_options_add_tool(seepient_options *options, const char *name);

/* A tool that your code carries out, with all the authority of your process. */
SEEPIENT_API void seepient_options_add_host_tool(seepient_options *options, const char *name,
                                                 const char *description, const char *schema,
                                                 seepient_risk risk, seepient_callback function,
                                                 void *user, seepient_release release);

/* A tool whose `function` only answers with a draft. */
SEEPIENT_API void seepient_options_add_prepared_tool(seepient_options *options, const char *name,
                                                     const char *description, const char *schema,
                                                     seepient_operations allowed,
                                                     seepient_callback function, void *user,
                                                     seepient_release release);

/* Any tool, written as an entry of `tools`. */
SEEPIENT_API void seepient_options_add_tool_json(seepient_options *options, const char *json,
                                                 seepient_callback function, void *user,
                                                 seepient_release release);

/* Adds a callback for one type of event, after those that it has. A request has one answer, so
 * its callback replaces the last. NULL removes them all. A callback for SEEPIENT_REQUEST_APPROVAL
 * also turns `approvalBroker` on, and one for SEEPIENT_REQUEST_BEFORE_TOOL `beforeToolCall`, and
 * one for SEEPIENT_EVENT_LOG logging. */
SEEPIENT_API void seepient_options_on(seepient_options *options, seepient_event_type type,
                                      seepient_callback callback, void *user,
                                      seepient_release release);

/* Chooses the runtime. Without one, calls share one that is made on first use. */
SEEPIENT_API void seepient_options_set_runtime(seepient_options *options,
                                               seepient_runtime *runtime);

/* Lets this token abort the runs of these options. */
SEEPIENT_API void seepient_options_set_cancel(seepient_options *options, seepient_cancel *cancel);

/* Replaces the default store of the same kind. */
SEEPIENT_API void seepient_options_set_store(seepient_options *options, seepient_store *store);

#endif
