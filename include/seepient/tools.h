/*
 * Managing declared tools: keeping them in the tool store, their secrets, trying them, and
 * importing them. An agent offers a stored tool if its option `tools` has the slug.
 *
 * These calls block. `options`, which may be NULL, choose the stores and the principal.
 *
 * - A `definition` is JSON, or YAML if it does not start with {. A bad one is
 *   SEEPIENT_INVALID_OPTION, and the message starts with the JSON Pointer of the fault.
 * - In a `slug`, case does not matter and _ stands for -.
 * - A `pattern` is a slug, or the start of slugs and a *, as in "shop-*".
 */
#ifndef SEEPIENT_TOOLS_H
#define SEEPIENT_TOOLS_H

#include <seepient/error.h>

/* Stores a tool, and gives it as seepient_tool_get() would. SEEPIENT_CONFLICT if its slug is taken.
 */
SEEPIENT_API seepient_status seepient_tool_create(const seepient_options *options,
                                                  const char *definition, seepient_value **tool,
                                                  seepient_error **error);

/* The definition, with its `slug`, `version` and `updatedAt`. Each call here takes that back. */
SEEPIENT_API seepient_status seepient_tool_get(const seepient_options *options, const char *slug,
                                               seepient_value **tool, seepient_error **error);

/* [{slug, version, name, description, category, executionType, updatedAt}], by slug. One that
 * cannot be read is {slug, version, error}. A NULL pattern is "*". */
SEEPIENT_API seepient_status seepient_tool_list(const seepient_options *options,
                                                const char *pattern, seepient_value **tools,
                                                seepient_error **error);

/* Replaces the tool of the same slug. SEEPIENT_CONFLICT if the definition has a `version` that is
 * no longer the stored one. SEEPIENT_DENIED if the tool has stored secrets and would now take them
 * to another origin, unless `keep_secrets`. */
SEEPIENT_API seepient_status seepient_tool_update(const seepient_options *options,
                                                  const char *definition, bool keep_secrets,
                                                  seepient_value **tool, seepient_error **error);

/* Deletes tools and their secrets, and gives their slugs. SEEPIENT_NOT_FOUND if there are none. */
SEEPIENT_API seepient_status seepient_tool_delete(const seepient_options *options,
                                                  const char *pattern, seepient_value **slugs,
                                                  seepient_error **error);

/* Stores a secret that only the tool of that slug can use; it need not be a stored tool. With a *,
 * each stored tool that requires the secret gets it. These two give the slugs that they changed. */
SEEPIENT_API seepient_status seepient_tool_secret_set(const seepient_options *options,
                                                      const char *pattern, const char *name,
                                                      const char *value, seepient_value **slugs,
                                                      seepient_error **error);
SEEPIENT_API seepient_status seepient_tool_secret_remove(const seepient_options *options,
                                                         const char *pattern, const char *name,
                                                         seepient_value **slugs,
                                                         seepient_error **error);

/* [{tool, name, stored}]: the secrets that are stored, and then those that a stored tool requires
 * and lacks. No call reads a value back. A NULL pattern is "*". */
SEEPIENT_API seepient_status seepient_tool_secret_list(const seepient_options *options,
                                                       const char *pattern,
                                                       seepient_value **secrets,
                                                       seepient_error **error);

/*
 * These two try the stored tool `slug` or else `definition`; the other is NULL. `input` is a JSON
 * object of arguments, or NULL for none. A fault in the definition, the input or the call is in the
 * report, and the status is still SEEPIENT_OK.
 */

/* Calls the tool for real, with no model: {success, output, durationMs, error, runId}. Whatever
 * needs approval has it. The call is audited, and the ceiling holds. `secrets` is NULL, or a JSON
 * object of values by name that are used for this call and not stored. */
SEEPIENT_API seepient_status seepient_tool_test(const seepient_options *options, const char *slug,
                                                const char *definition, const char *input,
                                                const char *secrets, seepient_value **report,
                                                seepient_error **error);

/* Sends nothing, and reads no secret: {valid, errors, resolvedUrl, resolvedBody}, and more that
 * depends on the executionType. */
SEEPIENT_API seepient_status seepient_tool_validate(const seepient_options *options,
                                                    const char *slug, const char *definition,
                                                    const char *input, seepient_value **report,
                                                    seepient_error **error);

/* Stores an HTTP tool for each operation of an OpenAPI 3.0 or 3.1 document, all or none. `settings`
 * is NULL, or JSON with any of {prefix, server, variables, security, replace, keepSecrets, dryRun}.
 * Reports {pattern, tools: [{operation, slug, warnings}], skipped: [{operation, reason}]}. A dry
 * run stores nothing, and gives each tool's `definition` too. */
SEEPIENT_API seepient_status seepient_tool_import(const seepient_options *options,
                                                  const char *document, const char *settings,
                                                  seepient_value **report, seepient_error **error);

#endif
