// What SEMP refuses, in which words, and what it must not refuse.
#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "semp/config_file.hpp"
#include "semp/opaque.hpp"
#include "sim/services/doors.hpp"
#include "sim/services/semp/managed_router.hpp"
#include "sim/services/semp/router_store.hpp"
#include "support/cases.hpp"

namespace smfsim::services::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class SempRules : public ManagedRouter {
 protected:
  SempRules() {
    router.log = [this](std::string_view line) { log.emplace_back(line); };
  }

  // "6 Could not find match for queue q"
  std::string refusal(const std::string& method, const std::string& target, const std::string& body = "{}") {
    const Json error = call(method, target, body)["meta"]["error"];
    return error.is_null() ? "accepted" : error["code"].dump() + ' ' + error["description"].get<std::string>();
  }

  void expect_forms(const std::string& object, const std::string& attribute, const std::vector<Json>& good,
                    const std::vector<Json>& bad, Json body = Json::object()) {
    for (const Json& value : good) {
      body[attribute] = value;
      EXPECT_EQ(refusal("PATCH", object, body.dump()), "accepted") << value;
    }
    for (const Json& value : bad) {
      body[attribute] = value;
      EXPECT_THAT(refusal("PATCH", object, body.dump()), StartsWith("11 Problem with " + attribute)) << value;
      EXPECT_EQ(get(object)["data"][attribute], good.back());
    }
  }

  std::string add_binding() {
    must("PUT", "config~/restDeliveryPoints/p");
    must("PUT", "config~/restDeliveryPoints/p/queueBindings/q");
    return "config~/restDeliveryPoints/p/queueBindings/q";
  }

  std::vector<std::string> log;
};

TEST_F(SempRules, AWriteUnderAMissingParentCannotEnterItsMode) {
  EXPECT_EQ(refusal("POST", "config/msgVpns/gone/queues", R"({"queueName": "q"})"),
            "6 Problem with POST: Cannot enter mode for message-vpn gone: not found.");
  EXPECT_EQ(refusal("DELETE", "config/msgVpns/gone/topicEndpoints/t"),
            "6 Problem with DELETE: Cannot enter mode for message-vpn gone: not found.");
  EXPECT_EQ(refusal("POST", "config/msgVpns/gone/restDeliveryPoints", R"({"restDeliveryPointName": "p"})"),
            "6 Problem with POST: Cannot enter message-vpn mode: not found.");
  EXPECT_EQ(refusal("POST", "config~/queues/gone/subscriptions", R"({"subscriptionTopic": "a"})"),
            "6 Problem with POST: Cannot enter queue mode: not found.");
  EXPECT_EQ(refusal("PATCH", "config~/restDeliveryPoints/gone/queueBindings/q/requestHeaders/h"),
            "6 Problem with PATCH: Cannot enter rest-delivery-point mode: not found.");
}

TEST_F(SempRules, AMissingObjectIsNamedAsInTheUri) {
  EXPECT_EQ(refusal("GET", "config~/queues/q"), "6 Could not find match for queue q");
  add_queue("q");
  EXPECT_EQ(refusal("DELETE", "config~/queues/q/subscriptions/a%2F%3E"),
            "6 Could not find match for subscription a%2F%3E");
}

TEST_F(SempRules, AnExistingVpnAndOneSubscriptionTooManyHaveTheirOwnAnswers) {
  EXPECT_EQ(refusal("POST", "config/msgVpns", R"({"msgVpnName": "default"})"),
            "10 Problem with POST: Unable to create message VPN 'default': already exists.");
  add_queue("q");
  must("PATCH", "config~", R"({"maxSubscriptionCount": 0})");
  const Json error = call("POST", "config~/queues/q/subscriptions", R"({"subscriptionTopic": "a"})")["meta"]["error"];
  EXPECT_EQ(error["code"], 403);
  EXPECT_EQ(error["status"], "MAX_NUM_SUBSCRIPTIONS_EXCEEDED");
}

TEST_F(SempRules, ThePrefixWorksInAnyCaseAndLinksKeepIt) {
  const Json reply = Json::parse(semp.handle_as_admin({"GET", "/semp/V2/config/about/api"}).body);
  EXPECT_EQ(reply["links"]["uri"], "http://localhost/semp/V2/config/about/api");
  EXPECT_EQ(error_code("GET", "config/MsgVpns"), 535);
  EXPECT_EQ(semp.handle_as_admin({"GET", "/semp"}).status, 400U);
}

TEST_F(SempRules, EveryObjectCanBeReadAndWrittenBack) {
  std::ostringstream file;
  file << std::ifstream(smfsim::test::source_path("tests/released/files/config.json")).rdbuf();
  load(file.str());
  EXPECT_THAT(std::exchange(log, {}), testing::ElementsAre(testing::HasSubstr("publishSystemEvents")));
  const std::string before = semp.export_config();
  RouterStore store(node);
  std::vector<semp::Path> objects;
  semp::walk_config(store, [&](const semp::Path& object) {
    objects.push_back(object);
    return true;
  });
  ASSERT_GT(objects.size(), 40U);
  for (const semp::Path& object : objects) {
    for (const std::string base : {"config", "__private_config__"}) {
      const Json data = call("GET", base + object.text())["data"];
      if (data.is_null() && base == "config") continue;
      for (const auto& [method, flag] : {std::pair{"PATCH", semp::Has::patch}, {"PUT", semp::Has::put}}) {
        if (!object.resource->has(flag)) continue;
        EXPECT_EQ(must(method, base + object.text(), data.dump())["data"], data) << method << object.text();
      }
    }
  }
  EXPECT_EQ(Json::diff(Json::parse(before), Json::parse(semp.export_config())), Json::array());
}

TEST_F(SempRules, AUsernameNeedsItsPasswordOnlyWhenItChanges) {
  const std::string bridge = "config~/bridges/b,auto";
  const std::string username = R"({"remoteAuthenticationBasicClientUsername": "u"})";
  must("PUT", bridge, R"({"remoteAuthenticationBasicClientUsername": ""})");
  EXPECT_EQ(error_code("PATCH", bridge, username), 228);
  must("PATCH", bridge,
       R"({"remoteAuthenticationBasicClientUsername": "u", "remoteAuthenticationBasicPassword": "p"})");
  must("PUT", bridge, username);
  EXPECT_THAT(semp.export_config(), HasSubstr(R"("remoteAuthenticationBasicPassword": "p")"));
  EXPECT_EQ(error_code("PATCH", bridge, R"({"remoteAuthenticationBasicPassword": "p"})"), 228);
}

TEST_F(SempRules, LowPriorityRejectionNeedsSendersToHearOfDiscards) {
  for (const std::string collection : {"queues", "queueTemplates", "topicEndpoints", "topicEndpointTemplates"}) {
    const std::string object = "config~/" + collection + "/x";
    must("PUT", object, R"({"rejectMsgToSenderOnDiscardBehavior": "never"})");
    EXPECT_EQ(error_code("PATCH", object, R"({"rejectLowPriorityMsgEnabled": true})"), 89) << collection;
    must("PATCH", object, R"({"rejectLowPriorityMsgEnabled": true, "rejectMsgToSenderOnDiscardBehavior": "always"})");
    EXPECT_EQ(error_code("PATCH", object, R"({"rejectMsgToSenderOnDiscardBehavior": "never"})"), 89) << collection;
  }
  EXPECT_EQ(error_code("PUT", "config~/mqttSessions/s,primary", R"({"queueRejectLowPriorityMsgEnabled": true,
                       "queueRejectMsgToSenderOnDiscardBehavior": "never"})"),
            89);
}

TEST_F(SempRules, LifetimesFiltersAndSchedulesHaveTheirForms) {
  must("PUT", "config~/mqttRetainCaches/c");
  expect_forms("config~/mqttRetainCaches/c", "msgLifetime", {0, 3}, {1, 2});
  must("PUT", "config~/queueTemplates/t");
  expect_forms("config~/queueTemplates/t", "queueNameFilter", {"a", "a>b", "a/>", "a/*"}, {"a*", "a/*/b", "*/*"});
  must("PUT", "config~/topicEndpointTemplates/t");
  expect_forms("config~/topicEndpointTemplates/t", "topicEndpointNameFilter", {"a/*"}, {"a*b"});
  expect_forms("config", "guaranteedMsgingDefragmentationScheduleDayList", {"Sun,Sat", "daily"},
               {"Mon,Sun", "Mon,Mon", "Mon, Tue", "mon", "Mon,", "Sun,Mon,Tue,Wed,Thu,Fri,Sat"});
  expect_forms("config", "guaranteedMsgingDefragmentationScheduleTimeList", {"hourly", "0:00,9:30,10:00,23:59"},
               {"24:00", "1:60", "10:00,9:30", "1:00,2:00,3:00,4:00,5:00", "1", "-1:00", "1:0x"});
  must("PUT", "config~/distributedCaches/c");
  expect_forms("config~/distributedCaches/c", "scheduledDeleteMsgDayList", {"Mon"}, {"", "Moon"},
               {{"scheduledDeleteMsgTimeList", "3:00"}});
}

TEST_F(SempRules, SubstitutionExpressionsAreCheckedWhereTheyAreEvaluated) {
  const std::string binding = add_binding();
  std::string deep = "${";
  for (int depth = 0; depth < 500; ++depth) deep += "f(";
  expect_forms(binding, "postRequestTarget",
               {"/$a/{b}", R"(/${"$"}{)", R"(/${base64(userPropertyAsString("}"))})", "/${topic(-1)}/${ f(1, g()) }"},
               {"/${", "/${}", "/${topic}", "/${topic(}", "/${topic(1,)}", "/${topic()", R"(/${"a})", deep},
               {{"requestTargetEvaluation", "substitution-expressions"}});
  must("PUT", binding, R"({"postRequestTarget": "/${"})");
  EXPECT_EQ(error_code("PATCH", binding, R"({"requestTargetEvaluation": "substitution-expressions"})"), 11);
  EXPECT_EQ(error_code("PUT", binding + "/requestHeaders/h", R"({"headerValue": "${"})"), 11);
  must("PUT", binding + "/protectedRequestHeaders/h", R"({"headerValue": "${"})");
}

TEST_F(SempRules, HeadersAndClaimsThatTheBrokerSetsCannotBeAdded) {
  EXPECT_EQ(error_code("PUT", add_binding() + "/requestHeaders/authorization"), 11);
  const std::string consumer = "config~/restDeliveryPoints/p/restConsumers/c";
  must("PUT", consumer);
  const auto add_claim = [&](const char* name, const char* value) {
    return error_code("POST", consumer + "/oauthJwtClaims",
                      Json{{"oauthJwtClaimName", name}, {"oauthJwtClaimValue", value}}.dump());
  };
  EXPECT_EQ(add_claim("exp", "1"), 11);
  EXPECT_EQ(add_claim("iss", "shop"), 11);
  EXPECT_EQ(add_claim("iss", R"("shop")"), 0);
  const std::string certificate = "-----BEGIN CERTIFICATE-----\n-----END CERTIFICATE-----\n";
  const auto set_identity = [&](const std::string& pem) {
    return error_code("PATCH", consumer, Json{{"authenticationClientCertContent", pem}}.dump());
  };
  EXPECT_EQ(set_identity(certificate), 11);
  EXPECT_EQ(set_identity(fmt::format("-----BEGIN {0}-----\n-----END {0}-----\n{1}", "PRIVATE KEY", certificate)), 0);
}

TEST_F(SempRules, AttributesThatReferToOthersMustFitThem) {
  must("PUT", "config~/certMatchingRules/r");
  const std::string conditions = "config~/certMatchingRules/r/conditions";
  EXPECT_EQ(error_code("POST", conditions, R"({"source": "uid"})"), 11);
  EXPECT_EQ(error_code("POST", conditions, R"({"source": "uid", "attribute": "a", "expression": "*"})"), 11);
  must("POST", conditions, R"({"source": "uid", "expression": "*"})");
  must("PUT", "config~/bridges/b,auto");
  const std::string remotes = "config~/bridges/b,auto/remoteMsgVpns/";
  EXPECT_EQ(error_code("PUT", remotes + "far,v:west,intf0"), 11);
  EXPECT_EQ(error_code("PUT", remotes + "far,v:west,", R"({"unidirectionalClientProfile": "gone"})"), 6);
  must("PUT", remotes + "far,v:west,", R"({"unidirectionalClientProfile": "default"})");
  EXPECT_EQ(error_code("PUT", "config~/clientProfiles/p", R"({"apiQueueManagementCopyFromOnCreateName": "q"})"), 6);
  add_queue("q");
  must("PUT", "config~/clientProfiles/p", R"({"apiQueueManagementCopyFromOnCreateName": "q"})");
}

TEST_F(SempRules, APortServesOneServiceOnTheWholeBroker) {
  EXPECT_EQ(error_code("PUT", "config/msgVpns/v", R"({"serviceAmqpPlainTextEnabled": true})"), 89);
  EXPECT_EQ(error_code("PUT", "config/msgVpns/v", R"({"serviceAmqpPlainTextListenPort": 5672})"), 89);
  EXPECT_EQ(error_code("PUT", "config/msgVpns/v", R"({"serviceMqttPlainTextListenPort": 55555})"), 89);
  EXPECT_EQ(error_code("PATCH", "config", R"({"serviceHealthCheckListenPort": 1883})"), 89);
  must("PUT", "config/msgVpns/v", R"({"serviceAmqpPlainTextEnabled": true, "serviceAmqpPlainTextListenPort": 5673})");
}

TEST_F(SempRules, AliasesCascadeButFormNoCircle) {
  must("PUT", "config/msgVpns/a", R"({"alias": "b"})");
  must("PUT", "config/msgVpns/b", R"({"alias": "default"})");
  auto& link = links.emplace_back();
  ASSERT_TRUE(link.log_in(router, {.door = in_process_door(), .vpn = "a", .username = "default"}, ""));
  EXPECT_EQ(link.client()->vpn->name, "default");
  EXPECT_EQ(error_code("PATCH", "config~", R"({"alias": "a"})"), 89);
}

// As in the pipelines of the vendor's Terraform provider.
TEST_F(SempRules, ANewObjectMayNameItself) {
  must("PUT", "config/msgVpns/a", R"({"alias": "a"})");
  EXPECT_FALSE(links.emplace_back().log_in(router, {.door = in_process_door(), .vpn = "a", .username = "default"}, ""));
  must("PUT", "config~/authorizationGroups/g", R"({"orderAfterAuthorizationGroupName": "g"})");
  must("PUT", "config~/authorizationGroups/h", R"({"orderBeforeAuthorizationGroupName": "h"})");
  EXPECT_EQ(error_code("PUT", "config~/authorizationGroups/i", R"({"orderAfterAuthorizationGroupName": "j"})"), 6);
}

TEST_F(SempRules, AFileThatBreaksADescribedRuleLoadsWithAWarning) {
  load(R"({"msgVpns": [{"msgVpnName": "a", "alias": "b"}, {"msgVpnName": "b", "alias": "a"},
    {"msgVpnName": "default", "mqttRetainCaches": [{"cacheName": "c", "msgLifetime": 1}], "queues": [{"queueName": "q"}],
     "clientProfiles": [{"clientProfileName": "p", "apiQueueManagementCopyFromOnCreateName": "q"}]}]})");
  EXPECT_THAT(log, ElementsAre(HasSubstr(R"(["a"]: alias)"), HasSubstr(R"(["b"]: alias)"),
                               R"(warning: test.json: msgVpns["default"].mqttRetainCaches["c"]: msgLifetime: )"
                               "value must be 0, or at least 3; a real broker would refuse this"));
  EXPECT_EQ(must("PATCH", "config~/mqttRetainCaches/c", R"({"msgLifetime": 1, "enabled": true})")["data"]["enabled"],
            true);
  must("PUT", "config/msgVpns/c", R"({"alias": "a"})");
  const auto login = links.emplace_back().log_in(router, {.door = in_process_door(), .vpn = "c"}, "");
  ASSERT_FALSE(login);
  EXPECT_EQ(login.error().text(), "Message VPN Unavailable");
}

TEST_F(SempRules, AMissingTemplateIsRefusedByItsKind) {
  must("PATCH", "config~/clientProfiles/default", R"({"apiQueueManagementCopyFromOnCreateTemplateName": "gone",
       "apiTopicEndpointManagementCopyFromOnCreateTemplateName": "gone"})");
  auto& client = connect("c");
  EXPECT_EQ(to_string(router::provision(client, router::EndpointKind::queue, "x", true, {}).error()),
            "503 Copy-From Queue Template Missing");
  EXPECT_EQ(to_string(router::provision(client, router::EndpointKind::topic_endpoint, "x", true, {}).error()),
            "503 Copy-From Topic-Endpoint Template Missing");
}

TEST_F(SempRules, ANewVpnHasNoConnectionFactoryUntilOneIsPosted) {
  must("POST", "config/msgVpns", R"({"msgVpnName": "v"})");
  EXPECT_THAT(get("config/msgVpns/v/jndiConnectionFactories")["data"], IsEmpty());
  must("POST", "config/msgVpns/v/jndiConnectionFactories", R"({"connectionFactoryName": "/jms/cf/default"})");
  ASSERT_TRUE(admin.add_vpn("ready", admin.open_vpn()));
  EXPECT_EQ(column("config/msgVpns/ready/jndiConnectionFactories", "connectionFactoryName"),
            Json::array({"/jms/cf/default"}));
}

TEST_F(SempRules, ABackupBySolconfigLoadsWithTheSecretsThatCanBeDecrypted) {
  load(R"({"sempVersion": "2.19", "msgVpns": [{"msgVpnName": "plain"}]})");
  EXPECT_TRUE(router.vpns.contains("plain"));
  EXPECT_EQ(get("config/about/api")["data"]["sempVersion"], "2.49");
  load(fmt::format(R"({{"sempVersion": "2.49", "opaquePassword": "12345678", "msgVpns": [{{"msgVpnName": "default",
    "clientUsernames": [{{"clientUsername": "ours", "password": "{}"}},
                        {{"clientUsername": "theirs", "password": "c2VhbGVk"}}]}}]}})",
                   semp::OpaqueCipher("12345678", "2.49").seal("secret")));
  EXPECT_EQ(vpn().config().usernames.at("ours").settings.password, "secret");
  EXPECT_EQ(vpn().config().usernames.at("theirs").settings.password, "");
  EXPECT_THAT(log, ElementsAre(HasSubstr(R"(["theirs"]: password: left out)")));
  EXPECT_EQ(semp.load_config(R"({"sempVersion": 2.19})", "f").error().message,
            "f: sempVersion: value must be a string");
}

}  // namespace
}  // namespace smfsim::services::test
