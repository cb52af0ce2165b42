/* Tells the ways to fail apart, and exits as sysexits.h has it, so that a scheduler knows whether
 * to try again. */
#include "recipe.h"

#include <sysexits.h>

int main(void)
{
    seepient_result *result;
    seepient_error *error;
    int exit_status = EX_OK;
    switch (seepient_ask("Draft the choir's newsletter.", NULL, &result, &error)) {
    case SEEPIENT_OK:
        show(stdout, seepient_result_text(result), "\n");
        break;
    case SEEPIENT_LENGTH:
    case SEEPIENT_MAX_STEPS:
        show(stdout, seepient_result_text(result), " [unfinished]\n");
        exit_status = EX_DATAERR;
        break;
    case SEEPIENT_UNCONFIGURED_PURPOSE:
    case SEEPIENT_CREDENTIAL_REQUIRED:
        exit_status = EX_CONFIG;
        break;
    default: /* Later versions add codes. */
        exit_status = seepient_error_retryable(error) ? EX_TEMPFAIL : EX_UNAVAILABLE;
    }

    report(error);
    seepient_result_free(result);
    return exit_status;
}
