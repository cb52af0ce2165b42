// Written by generate.py from include/seepient/. Do not edit.

use core::ffi::{c_char, c_void};
use core::marker::{PhantomData, PhantomPinned};

// admin.h

unsafe extern "C" {
    pub fn seepient_audit_list(
        options: *const seepient_options,
        run_id: *const c_char,
        after: i64,
        limit: i64,
        rows: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_audit_verify(
        options: *const seepient_options,
        head: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_explain(
        options: *const seepient_options,
        tool: *const c_char,
        draft: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_grant_list(
        options: *const seepient_options,
        grants: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_grant_revoke(
        options: *const seepient_options,
        id: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_grants(
        agent: *mut seepient_agent,
        grants: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_revoke_grant(
        agent: *mut seepient_agent,
        id: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_approval_revoke(
        options: *const seepient_options,
        action_digest: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_undo(
        options: *const seepient_options,
        run_id: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_doctor(
        options: *const seepient_options,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_credential_set(
        options: *const seepient_options,
        id: *const c_char,
        value: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_credential_remove(
        options: *const seepient_options,
        id: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_credential_list(
        options: *const seepient_options,
        ids: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_providers_update(
        options: *const seepient_options,
        json: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_model_list(
        options: *const seepient_options,
        provider: *const c_char,
        models: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_model_resolve(
        options: *const seepient_options,
        route: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
}

// draft.h

pub type seepient_risk = i32;
pub const SEEPIENT_RISK_UNDECLARED: seepient_risk = 0;
pub const SEEPIENT_RISK_SAFE: seepient_risk = 1;
pub const SEEPIENT_RISK_EDIT: seepient_risk = 2;
pub const SEEPIENT_RISK_HIGH: seepient_risk = 3;
pub type seepient_operations = u32;
pub const SEEPIENT_OPERATION_NONE: seepient_operations = 1 << 0;
pub const SEEPIENT_OPERATION_READ_FILE: seepient_operations = 1 << 1;
pub const SEEPIENT_OPERATION_COMMIT_FILES: seepient_operations = 1 << 2;
pub const SEEPIENT_OPERATION_PROCESS: seepient_operations = 1 << 3;
pub const SEEPIENT_OPERATION_BROKER: seepient_operations = 1 << 4;
unsafe extern "C" {
    pub fn seepient_draft_new(
        risk: seepient_risk,
        title: *const c_char,
        summary: *const c_char,
    ) -> *mut seepient_draft;
    pub fn seepient_draft_free(draft: *mut seepient_draft);
    pub fn seepient_draft_return(draft: *mut seepient_draft, text: *const c_char);
    pub fn seepient_draft_read_file(draft: *mut seepient_draft, path: *const c_char);
    pub fn seepient_draft_write_file(
        draft: *mut seepient_draft,
        path: *const c_char,
        content: *const c_void,
        length: usize,
    );
    pub fn seepient_draft_delete_file(draft: *mut seepient_draft, path: *const c_char);
    pub fn seepient_draft_run(draft: *mut seepient_draft, argv: *const *const c_char);
    pub fn seepient_draft_http(
        draft: *mut seepient_draft,
        method: *const c_char,
        url: *const c_char,
        body: *const c_void,
        length: usize,
    );
    pub fn seepient_draft_header(
        draft: *mut seepient_draft,
        name: *const c_char,
        value: *const c_char,
    );
    pub fn seepient_draft_secret_header(
        draft: *mut seepient_draft,
        name: *const c_char,
        prefix: *const c_char,
        secret_ref: *const c_char,
    );
    pub fn seepient_event_answer_draft(
        request: *mut seepient_event,
        draft: *const seepient_draft,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_event_put_artifact(
        request: *mut seepient_event,
        bytes: *const c_void,
        length: usize,
    ) -> u32;
}

// error.h

pub type seepient_status = i32;
pub const SEEPIENT_OK: seepient_status = 0;
pub const SEEPIENT_INVALID_ARGUMENT: seepient_status = 1;
pub const SEEPIENT_INVALID_OPTION: seepient_status = 2;
pub const SEEPIENT_NO_MEMORY: seepient_status = 3;
pub const SEEPIENT_BUSY: seepient_status = 4;
pub const SEEPIENT_STALE: seepient_status = 5;
pub const SEEPIENT_FORKED: seepient_status = 6;
pub const SEEPIENT_CLOSED: seepient_status = 7;
pub const SEEPIENT_UNSUPPORTED: seepient_status = 8;
pub const SEEPIENT_NOT_FOUND: seepient_status = 9;
pub const SEEPIENT_CONFLICT: seepient_status = 10;
pub const SEEPIENT_LIMIT_EXCEEDED: seepient_status = 11;
pub const SEEPIENT_IO_ERROR: seepient_status = 12;
pub const SEEPIENT_ABORTED: seepient_status = 20;
pub const SEEPIENT_MAX_STEPS: seepient_status = 21;
pub const SEEPIENT_LENGTH: seepient_status = 22;
pub const SEEPIENT_REFUSAL: seepient_status = 23;
pub const SEEPIENT_BUDGET_EXCEEDED: seepient_status = 24;
pub const SEEPIENT_INVALID_OUTPUT: seepient_status = 25;
pub const SEEPIENT_SUSPENDED: seepient_status = 26;
pub const SEEPIENT_PROVIDER_ERROR: seepient_status = 30;
pub const SEEPIENT_UNCONFIGURED_PURPOSE: seepient_status = 31;
pub const SEEPIENT_CREDENTIAL_REQUIRED: seepient_status = 32;
pub const SEEPIENT_CONTEXT_OVERFLOW: seepient_status = 33;
pub const SEEPIENT_REPLAY_MISMATCH: seepient_status = 34;
pub const SEEPIENT_TOOL_FAILED: seepient_status = 40;
pub const SEEPIENT_DENIED: seepient_status = 41;
pub const SEEPIENT_CONNECTOR_SECRET_UNRESOLVED: seepient_status = 42;
pub const SEEPIENT_STORE_FAILED: seepient_status = 43;
pub const SEEPIENT_AUDIT_BROKEN: seepient_status = 44;
pub const SEEPIENT_TENANCY_RUNTIME_REQUIRED: seepient_status = 50;
pub const SEEPIENT_TENANCY_STORE_INCOMPLETE: seepient_status = 51;
pub const SEEPIENT_TENANCY_AMBIENT_IO: seepient_status = 52;
pub const SEEPIENT_UNAUTHORIZED: seepient_status = 60;
pub const SEEPIENT_RATE_LIMITED: seepient_status = 61;
unsafe extern "C" {
    pub fn seepient_status_name(status: seepient_status) -> *const c_char;
    pub fn seepient_error_new(
        status: seepient_status,
        message: *const c_char,
    ) -> *mut seepient_error;
    pub fn seepient_error_status(error: *const seepient_error) -> seepient_status;
    pub fn seepient_error_message(error: *const seepient_error) -> *const c_char;
    pub fn seepient_error_retryable(error: *const seepient_error) -> bool;
    pub fn seepient_error_details(error: *const seepient_error) -> *const c_char;
    pub fn seepient_error_free(error: *mut seepient_error);
}

// event.h

pub type seepient_event_type = i32;
pub const SEEPIENT_EVENT_TEXT: seepient_event_type = 1;
pub const SEEPIENT_EVENT_REASONING: seepient_event_type = 2;
pub const SEEPIENT_EVENT_MODEL_START: seepient_event_type = 3;
pub const SEEPIENT_EVENT_MODEL_END: seepient_event_type = 4;
pub const SEEPIENT_EVENT_TOOL_CALL: seepient_event_type = 5;
pub const SEEPIENT_EVENT_TOOL_RESULT: seepient_event_type = 6;
pub const SEEPIENT_EVENT_STEP: seepient_event_type = 7;
pub const SEEPIENT_EVENT_WITHDRAWN: seepient_event_type = 8;
pub const SEEPIENT_EVENT_ERROR: seepient_event_type = 9;
pub const SEEPIENT_EVENT_DONE: seepient_event_type = 10;
pub const SEEPIENT_EVENT_TOOL_OUTPUT: seepient_event_type = 11;
pub const SEEPIENT_EVENT_WIDGET: seepient_event_type = 12;
pub const SEEPIENT_EVENT_WARNING: seepient_event_type = 13;
pub const SEEPIENT_EVENT_LOG: seepient_event_type = 14;
pub const SEEPIENT_EVENT_COMPACTION: seepient_event_type = 15;
pub const SEEPIENT_EVENT_STORE_CLOSED: seepient_event_type = 16;
pub const SEEPIENT_REQUEST_TOOL: seepient_event_type = 32;
pub const SEEPIENT_REQUEST_PREPARE: seepient_event_type = 33;
pub const SEEPIENT_REQUEST_APPROVAL: seepient_event_type = 34;
pub const SEEPIENT_REQUEST_TOKEN: seepient_event_type = 35;
pub const SEEPIENT_REQUEST_MODEL: seepient_event_type = 36;
pub const SEEPIENT_REQUEST_READ_FILE: seepient_event_type = 37;
pub const SEEPIENT_REQUEST_COMMIT_FILES: seepient_event_type = 38;
pub const SEEPIENT_REQUEST_WEBHOOK: seepient_event_type = 39;
pub const SEEPIENT_REQUEST_BEFORE_TOOL: seepient_event_type = 40;
pub const SEEPIENT_REQUEST_BEFORE_RUN: seepient_event_type = 41;
pub const SEEPIENT_REQUEST_AFTER_RUN: seepient_event_type = 42;
pub const SEEPIENT_REQUEST_ELICITATION: seepient_event_type = 43;
pub const SEEPIENT_REQUEST_LOGIN: seepient_event_type = 44;
pub const SEEPIENT_REQUEST_STORE: seepient_event_type = 45;
pub type seepient_scope = i32;
pub const SEEPIENT_SCOPE_ONCE: seepient_scope = 0;
pub const SEEPIENT_SCOPE_RUN: seepient_scope = 1;
pub const SEEPIENT_SCOPE_SESSION: seepient_scope = 2;
pub const SEEPIENT_SCOPE_PROJECT: seepient_scope = 3;
pub type seepient_callback =
    Option<unsafe extern "C" fn(event: *mut seepient_event, user: *mut c_void)>;
unsafe extern "C" {
    pub fn seepient_event_get_type(event: *const seepient_event) -> seepient_event_type;
    pub fn seepient_event_run_id(event: *const seepient_event) -> *const c_char;
    pub fn seepient_event_tag(event: *const seepient_event) -> u64;
    pub fn seepient_event_time(event: *const seepient_event) -> i64;
    pub fn seepient_event_text(event: *const seepient_event) -> *const c_char;
    pub fn seepient_event_text_length(event: *const seepient_event) -> usize;
    pub fn seepient_event_delta_count(event: *const seepient_event) -> usize;
    pub fn seepient_event_json(event: *const seepient_event) -> *const c_char;
    pub fn seepient_event_data(event: *const seepient_event) -> *const seepient_value;
    pub fn seepient_event_tool_name(event: *const seepient_event) -> *const c_char;
    pub fn seepient_event_argument(
        event: *const seepient_event,
        name: *const c_char,
    ) -> *const seepient_value;
    pub fn seepient_event_result(event: *const seepient_event) -> *const seepient_result;
    pub fn seepient_event_dispatch(event: *mut seepient_event, options: *const seepient_options);
    pub fn seepient_event_retain(event: *mut seepient_event) -> *mut seepient_event;
    pub fn seepient_event_free(event: *mut seepient_event);
    pub fn seepient_event_request_id(event: *const seepient_event) -> u64;
    pub fn seepient_event_is_open(request: *const seepient_event) -> bool;
    pub fn seepient_event_answer(
        request: *mut seepient_event,
        text: *const c_char,
    ) -> seepient_status;
    pub fn seepient_event_answer_bytes(
        request: *mut seepient_event,
        bytes: *const c_void,
        length: usize,
    ) -> seepient_status;
    pub fn seepient_event_answer_json(
        request: *mut seepient_event,
        json: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_event_fail(
        request: *mut seepient_event,
        message: *const c_char,
    ) -> seepient_status;
    pub fn seepient_event_allow(
        request: *mut seepient_event,
        scope: seepient_scope,
    ) -> seepient_status;
    pub fn seepient_event_deny(
        request: *mut seepient_event,
        message: *const c_char,
    ) -> seepient_status;
    pub fn seepient_event_stream(
        request: *mut seepient_event,
        text: *const c_char,
    ) -> seepient_status;
}

// mcp.h

unsafe extern "C" {
    pub fn seepient_mcp_list(
        options: *const seepient_options,
        servers: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_mcp_call(
        options: *const seepient_options,
        tool: *const c_char,
        input: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_mcp_login(
        options: *const seepient_options,
        server: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_mcp_logout(
        options: *const seepient_options,
        server: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
}

// observe.h

unsafe extern "C" {
    pub fn seepient_options_add_middleware(
        options: *mut seepient_options,
        name: *const c_char,
        function: seepient_callback,
        user: *mut c_void,
        release: seepient_release,
    );
    pub fn seepient_telemetry_flush(
        options: *const seepient_options,
        timeout_ms: i32,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
}

// options.h

pub type seepient_consent = i32;
pub const SEEPIENT_CONSENT_DEFAULT: seepient_consent = 0;
pub const SEEPIENT_CONSENT_ASK_EVERYTHING: seepient_consent = 1;
pub const SEEPIENT_CONSENT_EDIT_ENABLED: seepient_consent = 2;
pub const SEEPIENT_CONSENT_AUTONOMOUS: seepient_consent = 3;
unsafe extern "C" {
    pub fn seepient_options_new() -> *mut seepient_options;
    pub fn seepient_options_copy(options: *const seepient_options) -> *mut seepient_options;
    pub fn seepient_options_free(options: *mut seepient_options);
    pub fn seepient_options_set_json(
        options: *mut seepient_options,
        json: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_options_set_provider(options: *mut seepient_options, provider: *const c_char);
    pub fn seepient_options_set_model(options: *mut seepient_options, model: *const c_char);
    pub fn seepient_options_set_base_url(options: *mut seepient_options, url: *const c_char);
    pub fn seepient_options_set_api_key(options: *mut seepient_options, key: *const c_char);
    pub fn seepient_options_set_system_prompt(
        options: *mut seepient_options,
        prompt: *const c_char,
    );
    pub fn seepient_options_set_max_steps(options: *mut seepient_options, steps: i64);
    pub fn seepient_options_set_max_tokens(options: *mut seepient_options, tokens: i64);
    pub fn seepient_options_set_temperature(options: *mut seepient_options, temperature: f64);
    pub fn seepient_options_set_consent_mode(
        options: *mut seepient_options,
        mode: seepient_consent,
    );
    pub fn seepient_options_set_cwd(options: *mut seepient_options, directory: *const c_char);
    pub fn seepient_options_set_state_dir(options: *mut seepient_options, directory: *const c_char);
    pub fn seepient_options_set_principal(options: *mut seepient_options, principal: *const c_char);
    pub fn seepient_options_set_output_schema(
        options: *mut seepient_options,
        schema: *const c_char,
    );
    pub fn seepient_options_set_secret(
        options: *mut seepient_options,
        id: *const c_char,
        value: *const c_char,
    );
    pub fn seepient_options_add_image(
        options: *mut seepient_options,
        media_type: *const c_char,
        bytes: *const c_void,
        length: usize,
    );
    pub fn seepient_options_add_tool(options: *mut seepient_options, name: *const c_char);
    pub fn seepient_options_add_host_tool(
        options: *mut seepient_options,
        name: *const c_char,
        description: *const c_char,
        schema: *const c_char,
        risk: seepient_risk,
        function: seepient_callback,
        user: *mut c_void,
        release: seepient_release,
    );
    pub fn seepient_options_add_prepared_tool(
        options: *mut seepient_options,
        name: *const c_char,
        description: *const c_char,
        schema: *const c_char,
        allowed: seepient_operations,
        function: seepient_callback,
        user: *mut c_void,
        release: seepient_release,
    );
    pub fn seepient_options_add_tool_json(
        options: *mut seepient_options,
        json: *const c_char,
        function: seepient_callback,
        user: *mut c_void,
        release: seepient_release,
    );
    pub fn seepient_options_on(
        options: *mut seepient_options,
        type_: seepient_event_type,
        callback: seepient_callback,
        user: *mut c_void,
        release: seepient_release,
    );
    pub fn seepient_options_set_runtime(
        options: *mut seepient_options,
        runtime: *mut seepient_runtime,
    );
    pub fn seepient_options_set_cancel(
        options: *mut seepient_options,
        cancel: *mut seepient_cancel,
    );
    pub fn seepient_options_set_store(options: *mut seepient_options, store: *mut seepient_store);
}

// result.h

unsafe extern "C" {
    pub fn seepient_result_status(result: *const seepient_result) -> seepient_status;
    pub fn seepient_result_error(result: *const seepient_result) -> *const seepient_error;
    pub fn seepient_result_finish_reason(result: *const seepient_result) -> *const c_char;
    pub fn seepient_result_run_id(result: *const seepient_result) -> *const c_char;
    pub fn seepient_result_text(result: *const seepient_result) -> *const c_char;
    pub fn seepient_result_output(result: *const seepient_result) -> *const seepient_value;
    pub fn seepient_result_json(result: *const seepient_result) -> *const c_char;
    pub fn seepient_result_data(result: *const seepient_result) -> *const seepient_value;
    pub fn seepient_result_retain(result: *const seepient_result) -> *mut seepient_result;
    pub fn seepient_result_free(result: *mut seepient_result);
}

// run.h

unsafe extern "C" {
    pub fn seepient_ask(
        prompt: *const c_char,
        options: *const seepient_options,
        result: *mut *mut seepient_result,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_start(
        prompt: *const c_char,
        options: *const seepient_options,
        queue: *mut seepient_queue,
        tag: u64,
        run: *mut *mut seepient_run,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_run_id(run: *const seepient_run) -> *const c_char;
    pub fn seepient_run_abort(run: *mut seepient_run);
    pub fn seepient_run_free(run: *mut seepient_run);
    pub fn seepient_create(
        options: *const seepient_options,
        agent: *mut *mut seepient_agent,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_create_chat(
        options: *const seepient_options,
        agent: *mut *mut seepient_agent,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_chat(
        agent: *mut seepient_agent,
        prompt: *const c_char,
        result: *mut *mut seepient_result,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_start(
        agent: *mut seepient_agent,
        prompt: *const c_char,
        queue: *mut seepient_queue,
        tag: u64,
        run: *mut *mut seepient_run,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_steer(
        agent: *mut seepient_agent,
        message: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_add_image(
        agent: *mut seepient_agent,
        media_type: *const c_char,
        bytes: *const c_void,
        length: usize,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_switch_model(
        agent: *mut seepient_agent,
        json: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_set_system_prompt(
        agent: *mut seepient_agent,
        prompt: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_select_tools(
        agent: *mut seepient_agent,
        names: *const *const c_char,
        count: usize,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_update_providers(
        agent: *mut seepient_agent,
        json: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_providers(
        agent: *mut seepient_agent,
        providers: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_usage(
        agent: *mut seepient_agent,
        usage: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_history(
        agent: *mut seepient_agent,
        history: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_clear(
        agent: *mut seepient_agent,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_abort(agent: *mut seepient_agent);
    pub fn seepient_agent_free(agent: *mut seepient_agent);
    pub fn seepient_queue_new() -> *mut seepient_queue;
    pub fn seepient_queue_mute(queue: *mut seepient_queue, type_: seepient_event_type);
    pub fn seepient_queue_next(queue: *mut seepient_queue, timeout_ms: i32) -> *mut seepient_event;
    pub fn seepient_queue_work(queue: *mut seepient_queue, timeout_ms: i32) -> *mut seepient_event;
    pub fn seepient_queue_fd(queue: *mut seepient_queue) -> i32;
    pub fn seepient_queue_find_request(queue: *mut seepient_queue, id: u64) -> *mut seepient_event;
    pub fn seepient_queue_free(queue: *mut seepient_queue);
    pub fn seepient_cancel_new() -> *mut seepient_cancel;
    pub fn seepient_cancel_trigger(cancel: *mut seepient_cancel);
    pub fn seepient_cancel_free(cancel: *mut seepient_cancel);
    pub fn seepient_runtime_new(
        options: *const seepient_options,
        runtime: *mut *mut seepient_runtime,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_runtime_close(
        runtime: *mut seepient_runtime,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_runtime_free(runtime: *mut seepient_runtime);
}

// session.h

unsafe extern "C" {
    pub fn seepient_session_resume(
        options: *const seepient_options,
        id: *const c_char,
        agent: *mut *mut seepient_agent,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_session_list(
        options: *const seepient_options,
        after: i64,
        limit: i64,
        sessions: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_session_delete(
        options: *const seepient_options,
        id: *const c_char,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_export(
        agent: *mut seepient_agent,
        saved: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_import(
        agent: *mut seepient_agent,
        json: *const c_char,
        length: usize,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_fork(
        agent: *mut seepient_agent,
        id: *const c_char,
        fork: *mut *mut seepient_agent,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
}

// store.h

pub const SEEPIENT_HASH_SIZE: usize = 65;
pub type seepient_store_kind = i32;
pub const SEEPIENT_STORE_AUDIT: seepient_store_kind = 0;
pub const SEEPIENT_STORE_POLICY: seepient_store_kind = 1;
pub const SEEPIENT_STORE_LEDGER: seepient_store_kind = 2;
pub const SEEPIENT_STORE_CREDENTIALS: seepient_store_kind = 3;
pub const SEEPIENT_STORE_TOOLS: seepient_store_kind = 4;
pub const SEEPIENT_STORE_SESSIONS: seepient_store_kind = 5;
pub type seepient_audit_visitor = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        sequence: i64,
        record: *const c_char,
        hash: *const c_char,
    ) -> bool,
>;
pub type seepient_text_visitor =
    Option<unsafe extern "C" fn(context: *mut c_void, text: *const c_char) -> bool>;
pub type seepient_tool_visitor = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        slug: *const c_char,
        version: i64,
        document: *const c_char,
    ) -> bool,
>;
pub type seepient_entry_visitor = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        instance: *const c_char,
        position: i64,
        entry: *const c_char,
    ) -> bool,
>;
pub type seepient_session_visitor = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        id: *const c_char,
        rank: i64,
        summary: *const c_char,
    ) -> bool,
>;
#[repr(C)]
#[derive(Clone, Copy)]
pub struct seepient_audit_methods {
    pub size: usize,
    pub append: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            count: usize,
            principals: *const *const c_char,
            keys: *const *const c_char,
            records: *const *const c_char,
            durable: bool,
        ) -> *mut seepient_error,
    >,
    pub query: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            run_id: *const c_char,
            after: i64,
            visit: seepient_audit_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
}
#[repr(C)]
#[derive(Clone, Copy)]
pub struct seepient_policy_methods {
    pub size: usize,
    pub load: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            project: *const c_char,
            known_version: i64,
            version: *mut i64,
            visit: seepient_text_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
    pub save: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            project: *const c_char,
            expected_version: i64,
            document: *const c_char,
        ) -> *mut seepient_error,
    >,
}
#[repr(C)]
#[derive(Clone, Copy)]
pub struct seepient_ledger_methods {
    pub size: usize,
    pub consume: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            key: *const c_char,
            expires_at: i64,
        ) -> *mut seepient_error,
    >,
    pub revoke: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            key: *const c_char,
            expires_at: i64,
        ) -> *mut seepient_error,
    >,
}
#[repr(C)]
#[derive(Clone, Copy)]
pub struct seepient_credential_methods {
    pub size: usize,
    pub get: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            id: *const c_char,
            visit: seepient_text_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
    pub put: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            id: *const c_char,
            value: *const c_char,
        ) -> *mut seepient_error,
    >,
    pub remove: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            id: *const c_char,
        ) -> *mut seepient_error,
    >,
    pub list: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            visit: seepient_text_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
}
#[repr(C)]
#[derive(Clone, Copy)]
pub struct seepient_tool_methods {
    pub size: usize,
    pub get: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            slug: *const c_char,
            visit: seepient_tool_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
    pub list: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            prefix: *const c_char,
            visit: seepient_tool_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
    pub save: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            count: usize,
            slugs: *const *const c_char,
            documents: *const *const c_char,
            versions: *mut i64,
        ) -> *mut seepient_error,
    >,
}
#[repr(C)]
#[derive(Clone, Copy)]
pub struct seepient_session_methods {
    pub size: usize,
    pub append: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            id: *const c_char,
            instance: *const c_char,
            expected: i64,
            count: usize,
            entries: *const *const c_char,
            summary: *const c_char,
            durable: bool,
        ) -> *mut seepient_error,
    >,
    pub read: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            id: *const c_char,
            after: i64,
            visit: seepient_entry_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
    pub list: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            before: i64,
            limit: usize,
            visit: seepient_session_visitor,
            context: *mut c_void,
        ) -> *mut seepient_error,
    >,
    pub remove: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            principal: *const c_char,
            id: *const c_char,
        ) -> *mut seepient_error,
    >,
}
unsafe extern "C" {
    pub fn seepient_store_new_audit(
        methods: *const seepient_audit_methods,
        self_: *mut c_void,
        release: seepient_release,
    ) -> *mut seepient_store;
    pub fn seepient_store_new_policy(
        methods: *const seepient_policy_methods,
        self_: *mut c_void,
        release: seepient_release,
    ) -> *mut seepient_store;
    pub fn seepient_store_new_ledger(
        methods: *const seepient_ledger_methods,
        self_: *mut c_void,
        release: seepient_release,
    ) -> *mut seepient_store;
    pub fn seepient_store_new_credentials(
        methods: *const seepient_credential_methods,
        self_: *mut c_void,
        release: seepient_release,
    ) -> *mut seepient_store;
    pub fn seepient_store_new_tools(
        methods: *const seepient_tool_methods,
        self_: *mut c_void,
        release: seepient_release,
    ) -> *mut seepient_store;
    pub fn seepient_store_new_sessions(
        methods: *const seepient_session_methods,
        self_: *mut c_void,
        release: seepient_release,
    ) -> *mut seepient_store;
    pub fn seepient_store_new_requests(
        kind: seepient_store_kind,
        queue: *mut seepient_queue,
        tag: u64,
    ) -> *mut seepient_store;
    pub fn seepient_store_free(store: *mut seepient_store);
    pub fn seepient_store_check(
        store: *mut seepient_store,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_audit_link(
        previous: *const c_char,
        sequence: i64,
        record: *const c_char,
        hash: *mut c_char,
    );
}

// suspend.h

unsafe extern "C" {
    pub fn seepient_event_suspend(
        request: *mut seepient_event,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_resume(
        agent: *mut seepient_agent,
        result: *mut *mut seepient_result,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_start_resume(
        agent: *mut seepient_agent,
        queue: *mut seepient_queue,
        tag: u64,
        run: *mut *mut seepient_run,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_agent_cancel_suspended(
        agent: *mut seepient_agent,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_approval_list(
        options: *const seepient_options,
        after: i64,
        limit: i64,
        approvals: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_approval_allow(
        options: *const seepient_options,
        action_digest: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_approval_deny(
        options: *const seepient_options,
        action_digest: *const c_char,
        message: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_webhook_deliver(
        options: *const seepient_options,
        request_id: u64,
        answer: *const c_char,
        failed: bool,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_snapshot_take(
        options: *const seepient_options,
        session_id: *const c_char,
        snapshot: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_snapshot_open(
        options: *const seepient_options,
        json: *const c_char,
        length: usize,
        agent: *mut *mut seepient_agent,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
}

// tools.h

unsafe extern "C" {
    pub fn seepient_tool_create(
        options: *const seepient_options,
        definition: *const c_char,
        tool: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_get(
        options: *const seepient_options,
        slug: *const c_char,
        tool: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_list(
        options: *const seepient_options,
        pattern: *const c_char,
        tools: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_update(
        options: *const seepient_options,
        definition: *const c_char,
        keep_secrets: bool,
        tool: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_delete(
        options: *const seepient_options,
        pattern: *const c_char,
        slugs: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_secret_set(
        options: *const seepient_options,
        pattern: *const c_char,
        name: *const c_char,
        value: *const c_char,
        slugs: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_secret_remove(
        options: *const seepient_options,
        pattern: *const c_char,
        name: *const c_char,
        slugs: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_secret_list(
        options: *const seepient_options,
        pattern: *const c_char,
        secrets: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_test(
        options: *const seepient_options,
        slug: *const c_char,
        definition: *const c_char,
        input: *const c_char,
        secrets: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_validate(
        options: *const seepient_options,
        slug: *const c_char,
        definition: *const c_char,
        input: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_tool_import(
        options: *const seepient_options,
        document: *const c_char,
        settings: *const c_char,
        report: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
}

// types.h

pub const SEEPIENT_VERSION: &str = "0.1.0";
#[repr(C)]
pub struct seepient_agent {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_cancel {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_draft {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_error {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_event {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_options {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_queue {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_result {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_run {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_runtime {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_store {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
#[repr(C)]
pub struct seepient_value {
    _data: [u8; 0],
    _marker: PhantomData<(*mut u8, PhantomPinned)>,
}
pub type seepient_release = Option<unsafe extern "C" fn(user: *mut c_void)>;
unsafe extern "C" {
    pub fn seepient_version() -> *const c_char;
}

// value.h

pub type seepient_type = i32;
pub const SEEPIENT_TYPE_ABSENT: seepient_type = 0;
pub const SEEPIENT_TYPE_NULL: seepient_type = 1;
pub const SEEPIENT_TYPE_BOOL: seepient_type = 2;
pub const SEEPIENT_TYPE_NUMBER: seepient_type = 3;
pub const SEEPIENT_TYPE_STRING: seepient_type = 4;
pub const SEEPIENT_TYPE_ARRAY: seepient_type = 5;
pub const SEEPIENT_TYPE_OBJECT: seepient_type = 6;
unsafe extern "C" {
    pub fn seepient_value_parse(
        json: *const c_char,
        length: usize,
        value: *mut *mut seepient_value,
        error: *mut *mut seepient_error,
    ) -> seepient_status;
    pub fn seepient_value_free(value: *mut seepient_value);
    pub fn seepient_value_type(value: *const seepient_value) -> seepient_type;
    pub fn seepient_value_get(
        object: *const seepient_value,
        key: *const c_char,
    ) -> *const seepient_value;
    pub fn seepient_value_first(container: *const seepient_value) -> *const seepient_value;
    pub fn seepient_value_next(item: *const seepient_value) -> *const seepient_value;
    pub fn seepient_value_key(member: *const seepient_value) -> *const c_char;
    pub fn seepient_value_string(value: *const seepient_value) -> *const c_char;
    pub fn seepient_value_bool(value: *const seepient_value) -> bool;
    pub fn seepient_value_number(value: *const seepient_value) -> f64;
    pub fn seepient_value_integer(value: *const seepient_value) -> i64;
    pub fn seepient_value_to_json(value: *const seepient_value) -> *mut c_char;
    pub fn seepient_string_to_json(text: *const c_char, length: usize) -> *mut c_char;
    pub fn seepient_string_to_display(text: *const c_char, length: usize) -> *mut c_char;
    pub fn seepient_string_free(string: *mut c_char);
}

// web.h

unsafe extern "C" {
    pub fn seepient_sse_headers() -> *const *const c_char;
    pub fn seepient_event_to_sse(event: *const seepient_event) -> *mut c_char;
}
