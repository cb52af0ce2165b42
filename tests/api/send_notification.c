/* send_notification, against servers that answer as each chat service does. */
#include "web_rig.h"

#include <time.h>

#define TOKEN "T0kenT0kenT0kenT0ken"
#define NOTIFY(message) "send_notification", json("{'message':'%s'}", message)

static test_server *use(scene *s, const char *channel, const char *path)
{
    test_server *chat = server_start();
    scene_set(s,
              "{'tools':['send_notification'],'consentMode':'autonomous','toolSettings':{"
              "'send_notification':{'%s':{'origin':'%s'}}}}",
              channel, server_url(chat));
    scene_set(s,
              "{'credentials':{'%sWebhookUrl':{'kind':'api_key','keyValue':'%s%s'},"
              "'%sWebhookSecret':{'kind':'api_key','keyValue':'signing-key'}}}",
              channel, server_url(chat), path, channel);
    return chat;
}

static const char *posted(test_server *chat, const char *path)
{
    return json_at(server_request_at(chat, -1)->body, path);
}

/* By another implementation. Both are formats for printf(1). */
static const char *base64_hmac(const char *key, const char *message)
{
    return printed_by(format("printf '%s' | openssl dgst -sha256 -hmac \"$(printf '%s')\" -binary "
                             "| base64",
                             message, key));
}

SCENE(slack_gets_text_that_mentions_nobody)
{
    test_server *chat = use(s, "slack", "/services/T1/B1/" TOKEN);
    server_replies(chat, .body = "ok");
    assert_works(s, NOTIFY("<!channel> a & b\\nnext"));
    assert_string_equal(scene_output(s), "Sent to slack.");
    assert_string_equal(server_request_at(chat, 0)->path, "/services/T1/B1/" TOKEN);
    assert_string_equal(posted(chat, "text"), "&lt;!channel&gt; a &amp; b\nnext");
    server_replies(chat, .status = 404, .body = "no_service");
    assert_fails(s, "no_service", NOTIFY("x"));
    server_replies(chat, .status = 302, .headers = "Location: /elsewhere");
    assert_fails(s, "refused", NOTIFY("x"));
    server_stop(chat);
}

SCENE(discord_is_asked_to_confirm_and_to_ping_nobody)
{
    test_server *chat = use(s, "discord", "/api/webhooks/1/" TOKEN "?thread_id=2");
    server_replies(chat, .body = json("{'id':'3'}"));
    assert_works(s, NOTIFY("@everyone a_b https://x.example/a_b"));
    assert_contains(server_request_at(chat, 0)->path, "?thread_id=2&wait=true");
    assert_string_equal(posted(chat, "content"), "\\@everyone a\\_b https://x.example/a_b");
    assert_string_equal(posted(chat, "allowed_mentions.parse"), "[]");
    assert_fails(s, "takes 2000 characters", NOTIFY(format("%2001d", 1)));
    server_stop(chat);
}

SCENE(feishu_is_signed_in_the_body)
{
    test_server *chat = use(s, "feishu", "/open-apis/bot/v2/hook/" TOKEN);
    server_replies(chat, .body = json("{'code':0,'msg':'success','data':{}}"));
    assert_works(s, NOTIFY("你好 <at user_id=all>"));
    const char *stamp = posted(chat, "timestamp");
    assert_in_range(strtoll(stamp, NULL, 10), time(NULL) - 3600, time(NULL));
    assert_string_equal(posted(chat, "sign"), base64_hmac(format("%s\\nsigning-key", stamp), ""));
    assert_string_equal(posted(chat, "msg_type"), "text");
    assert_contains(posted(chat, "content.text"), "你好");
    assert_lacks(posted(chat, "content.text"), "<at");
    server_replies(chat, .body = json("{'code':19021,'msg':'sign match fail'}"));
    assert_fails(s, "19021. sign match fail", NOTIFY("x"));
    server_stop(chat);
}

SCENE(dingtalk_is_signed_in_the_query)
{
    test_server *chat = use(s, "dingtalk", "/robot/send?access_token=" TOKEN);
    server_replies(chat, .body = json("{'errcode':0,'errmsg':'ok'}"));
    assert_works(s, NOTIFY("built"));
    char stamp[16];
    char sign[140];
    assert_int_equal(sscanf(server_request_at(chat, 0)->path,
                            "/robot/send?access_token=" TOKEN "&timestamp=%15[0-9]&sign=%139s",
                            stamp, sign),
                     2);
    assert_in_range(strtoll(stamp, NULL, 10) / 1000, time(NULL) - 3600, time(NULL) + 1);
    const char *expected = base64_hmac("signing-key", format("%s\\nsigning-key", stamp));
    assert_string_equal(
        sign, printed_by(format("echo '%s' | sed 's|+|%%2B|g; s|/|%%2F|g; s|=|%%3D|g'", expected)));
    assert_string_equal(posted(chat, "text.content"), "built");
    server_stop(chat);
}

SCENE(wecom_says_in_the_body_whether_it_worked)
{
    test_server *chat = use(s, "wecom", "/cgi-bin/webhook/send?key=" TOKEN);
    server_replies(chat, .body = json("{'errcode':0,'errmsg':'ok'}"));
    assert_works(s, NOTIFY("built"));
    assert_string_equal(posted(chat, "text.content"), "built");
    server_replies(chat, .body = json("{'errcode':93000,'errmsg':'invalid key " TOKEN "'}"));
    assert_fails(s, "93000. invalid key [redacted]", NOTIFY("x"));
    server_replies(chat, .body = "<html>A proxy</html>");
    assert_fails(s, "did not confirm", NOTIFY("x"));
    server_stop(chat);
}

SCENE(it_asks_by_channel_and_the_url_is_shown_nowhere)
{
    test_server *chat = use(s, "slack", "/services/" TOKEN);
    server_replies(chat, .send.stall = SERVER_CUT_FIRST);
    assert_string_equal(decisions(s, NOTIFY("deployed")), "???a");
    assert_contains(s->approval_text, "notify slack");
    assert_contains(s->approval_text, "deployed");
    assert_contains(scene_audit_states(s), "send_notification:indeterminate");
    assert_lacks(format("%s%s%s%s", s->approval_text, s->approval_json, scene_audit(s),
                        seepient_result_json(s->result)),
                 TOKEN);
    assert_int_equal(server_count(chat, SERVER_REQUESTS), 1);
    scene_set(s, "{'deploymentCeiling':{'recipients':['discord']}}");
    assert_fails(s, "deploymentCeiling.recipients", NOTIFY("x"));
    server_stop(chat);
}

SCENE(among_several_channels_the_model_must_choose)
{
    test_server *slack = use(s, "slack", "/a");
    test_server *discord = server_start();
    scene_set(s,
              "{'toolSettings':{'send_notification':{'slack':{'origin':'%s'},'discord':{'origin':"
              "'%s'}}},'credentials':{'slackWebhookUrl':{'kind':'api_key','keyValue':'%s/a'},"
              "'discordWebhookUrl':{'kind':'api_key','keyValue':'%s/b'}}}",
              server_url(slack), server_url(discord), server_url(discord), server_url(discord));
    assert_fails(s, "one of: slack, discord", NOTIFY("x"));
    assert_fails(s, "slack.origin", "send_notification", json("{'channel':'slack','message':'x'}"));
    server_replies(discord, .body = "{}");
    assert_works(s, "send_notification", json("{'channel':'discord','message':'x'}"));
    server_stop(slack);
    server_stop(discord);
}

SCENE(without_its_set_up_it_is_left_out_or_says_what_to_configure)
{
    assert_false(is_offered(s, "send_notification"));
    scene_set(s, "{'tools':['send_notification']}");
    assert_contains(complaint(s), "SLACK_WEBHOOK_URL");
    scene_set(s, "{'toolSettings':{'send_notification':{'slack':{'origin':'http://a.test/" TOKEN
                 "'}}}}");
    assert_contains(complaint(s), "with no path");
    assert_lacks(complaint(s), TOKEN);
}

int main(void)
{
    static const char *const services[] = {"SLACK", "DISCORD", "FEISHU", "DINGTALK", "WECOM"};
    for (int i = 0; i < 5; i++)
        unsetenv(format("%s_WEBHOOK_URL", services[i]));
    require("openssl version");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slack_gets_text_that_mentions_nobody),
        cmocka_unit_test(discord_is_asked_to_confirm_and_to_ping_nobody),
        cmocka_unit_test(feishu_is_signed_in_the_body),
        cmocka_unit_test(dingtalk_is_signed_in_the_query),
        cmocka_unit_test(wecom_says_in_the_body_whether_it_worked),
        cmocka_unit_test(it_asks_by_channel_and_the_url_is_shown_nowhere),
        cmocka_unit_test(among_several_channels_the_model_must_choose),
        cmocka_unit_test(without_its_set_up_it_is_left_out_or_says_what_to_configure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
