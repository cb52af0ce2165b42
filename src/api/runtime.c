#include "api/layer.h"
#include "api/middleware.h"
#include "api/status.h"

#include <seepient/observe.h>
#include <seepient/run.h>

static sp_error *adopt_defaults(sp_runtime *runtime, const seepient_options *options)
{
    for (size_t i = 0; i < SP_STORE_KINDS; i++)
        runtime->stores[i] = sp_store_retain(options->stores[i]);
    runtime->defaults = sp_layer_for_runtime(options->document);
    return sp_error_if_failed(!runtime->defaults ||
                              !sp_gather_middleware(runtime->defaults, options, NULL));
}

seepient_status seepient_runtime_new(const seepient_options *options, seepient_runtime **runtime,
                                     seepient_error **error)
{
    SP_CLEAR(runtime);
    sp_error *fault = sp_require(runtime, "runtime");
    if (!fault && options)
        fault = sp_error_retain(options->error);
    if (!fault && !(fault = sp_runtime_new(runtime)) && options &&
        (fault = adopt_defaults(*runtime, options))) {
        sp_runtime_release(*runtime);
        *runtime = NULL;
    }
    return sp_report(fault, error);
}

seepient_status seepient_runtime_close(seepient_runtime *runtime, seepient_error **error)
{
    sp_error *fault = sp_require(runtime, "runtime");
    return sp_report(fault ? fault : sp_runtime_close(runtime), error);
}

void seepient_runtime_free(seepient_runtime *runtime)
{
    sp_runtime_release(runtime);
}

static sp_error *flush(sp_runtime *runtime, int32_t timeout_ms)
{
    sp_activity activity = {0};
    sp_error *error = sp_check_process(runtime->pid);
    if (error || (error = sp_runtime_enter(runtime, &activity)))
        return error;
    error = sp_otlp_flush(runtime->io.otlp, timeout_ms);
    sp_runtime_leave(runtime, &activity);
    return error;
}

seepient_status seepient_telemetry_flush(const seepient_options *options, int32_t timeout_ms,
                                         seepient_error **error)
{
    sp_runtime *runtime = options ? sp_runtime_retain(options->runtime) : NULL;
    sp_error *fault = NULL;
    if (timeout_ms < 0)
        fault = sp_error_new(SEEPIENT_INVALID_ARGUMENT, "The timeout is negative. Give 0 or more.");
    else if (!runtime && options && sp_json_get(options->document, "telemetry"))
        fault = sp_runtime_default(&runtime);
    if (!fault && runtime)
        fault = flush(runtime, timeout_ms);
    sp_runtime_release(runtime);
    return sp_report(fault, error);
}
