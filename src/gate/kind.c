#include "gate/kind.h"

extern const sp_kind sp_read_kind, sp_commit_kind, sp_process_kind, sp_host_kind, sp_model_kind,
    sp_mail_kind, sp_browser_kind, sp_skill_kind, sp_script_kind, sp_sql_kind, sp_mcp_kind;

static const sp_kind no_effect = {.only_reads = sp_always_reads};

const sp_kind *sp_kind_of(const sp_draft *draft)
{
    static const sp_kind *const kinds[] = {
        [SP_OP_NONE] = &no_effect,
        [SP_OP_READ_FILE] = &sp_read_kind,
        [SP_OP_COMMIT_FILES] = &sp_commit_kind,
        [SP_OP_PROCESS] = &sp_process_kind,
        [SP_OP_HOST] = &sp_host_kind,
        [SP_OP_MODEL] = &sp_model_kind,
    };
    static const sp_kind *const services[] = {
        [SP_SERVICE_HTTP] = &sp_fetch_kind,      [SP_SERVICE_MAIL] = &sp_mail_kind,
        [SP_SERVICE_BROWSER] = &sp_browser_kind, [SP_SERVICE_SKILL] = &sp_skill_kind,
        [SP_SERVICE_SCRIPT] = &sp_script_kind,   [SP_SERVICE_SQL] = &sp_sql_kind,
        [SP_SERVICE_MCP] = &sp_mcp_kind,
    };
    return draft->operation == SP_OP_BROKER ? services[draft->service] : kinds[draft->operation];
}

bool sp_always_reads(const sp_draft *draft)
{
    (void)draft;
    return true;
}

bool sp_reads_if_safe(const sp_draft *draft)
{
    return draft->risk == SEEPIENT_RISK_SAFE;
}
