#include "io/authorities.h"

#include <curl/curl.h>
#include <pthread.h>
#include <unistd.h>

static const char *const places[] = {
    "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch */
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora, RHEL, Amazon Linux */
    "/etc/pki/tls/certs/ca-bundle.crt",                  /* their older name for it */
    "/etc/ssl/ca-bundle.pem",                            /* SUSE */
    "/etc/ssl/cert.pem",                                 /* Alpine */
};

static const char *found;

static void look(void)
{
    const char *built_in = curl_version_info(CURLVERSION_NOW)->cainfo;
    if (built_in && access(built_in, F_OK) == 0)
        return;
    for (size_t i = 0; i < sizeof places / sizeof *places && !found; i++)
        if (access(places[i], F_OK) == 0)
            found = places[i];
}

const char *sp_authorities_elsewhere(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look);
    return found;
}
