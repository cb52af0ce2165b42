#include "io/cancel.h"
#include "os/process_id.h"

sp_cancel *sp_cancel_new(void)
{
    sp_cancel *cancel = malloc(sizeof *cancel);
    if (!cancel)
        return NULL;
    *cancel = (sp_cancel){.refs = 1, .pid = sp_process_id()};
    pthread_mutex_init(&cancel->lock, NULL);
    return cancel;
}

sp_cancel *sp_cancel_retain(sp_cancel *cancel)
{
    if (cancel)
        sp_refs_add(&cancel->refs);
    return cancel;
}

void sp_cancel_release(sp_cancel *cancel)
{
    if (!cancel || !sp_refs_drop(&cancel->refs))
        return;
    pthread_mutex_destroy(&cancel->lock);
    free(cancel);
}

void sp_cancel_trigger(sp_cancel *cancel)
{
    pthread_mutex_lock(&cancel->lock);
    cancel->triggered = true;
    SP_LIST_EACH (link, &cancel->watches)
        sp_channel_abort(SP_OWNER(link, sp_cancel_watch, link)->channel);
    pthread_mutex_unlock(&cancel->lock);
}

void sp_cancel_watch_start(sp_cancel_watch *watch, sp_cancel *cancel, sp_channel *channel)
{
    *watch = (sp_cancel_watch){sp_cancel_retain(cancel), channel};
    if (!cancel)
        return;
    pthread_mutex_lock(&cancel->lock);
    sp_list_append(&cancel->watches, &watch->link);
    if (cancel->triggered)
        sp_channel_abort(channel);
    pthread_mutex_unlock(&cancel->lock);
}

void sp_cancel_watch_stop(sp_cancel_watch *watch)
{
    sp_cancel *cancel = watch->cancel;
    if (!cancel)
        return;
    pthread_mutex_lock(&cancel->lock);
    sp_list_remove(&cancel->watches, &watch->link);
    pthread_mutex_unlock(&cancel->lock);
    sp_cancel_release(cancel);
}
