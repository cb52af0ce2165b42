/* What a run had when it ended, however it ended. Results never change. */
#ifndef SEEPIENT_RESULT_H
#define SEEPIENT_RESULT_H

#include <seepient/error.h>

/* How the run ended. SEEPIENT_OK only if the model finished its answer. */
SEEPIENT_API seepient_status seepient_result_status(const seepient_result *result);

/* Why it did not finish. NULL if the status is SEEPIENT_OK. */
SEEPIENT_API const seepient_error *seepient_result_error(const seepient_result *result);

/* "stop", "max_steps", "length", "refusal", "budget", "suspended", "aborted" or "error". */
SEEPIENT_API const char *seepient_result_finish_reason(const seepient_result *result);

/* The id that the audit trail and undo go by. */
SEEPIENT_API const char *seepient_result_run_id(const seepient_result *result);

/* The text of the model's last message. Never NULL. */
SEEPIENT_API const char *seepient_result_text(const seepient_result *result);

/* The answer as a value that is valid for `outputSchema`, or NULL. */
SEEPIENT_API const seepient_value *seepient_result_output(const seepient_result *result);

/* Everything, as JSON text or as a value: {runId, text, reasoning, output?, finishReason, steps,
 * messages, toolCalls: [{id, name, arguments, result, success}], usage: {promptTokens,
 * completionTokens, totalTokens, cachedTokens, reasoningTokens, cost}, error}. A cost, in US
 * dollars, is null if it is not known. NULL if memory runs out. */
SEEPIENT_API const char *seepient_result_json(const seepient_result *result);
SEEPIENT_API const seepient_value *seepient_result_data(const seepient_result *result);

/* Makes a borrowed result your own, to be freed. */
SEEPIENT_API seepient_result *seepient_result_retain(const seepient_result *result);
SEEPIENT_API void seepient_result_free(seepient_result *result);

#endif
