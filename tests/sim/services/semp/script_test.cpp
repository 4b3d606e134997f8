#include "semp/script.hpp"

#include <fstream>
#include <sstream>

#include "managed_router.hpp"
#include "semp/script_grammar.hpp"
#include "support/cases.hpp"

namespace smfsim::services::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class CliScript : public ManagedRouter {
 protected:
  // Starts in `configure`, with the text's first line as line 1. Returns the notes.
  std::vector<std::string> run(const std::string& text) {
    files["s"] = text;
    const auto report = semp.run_script({"outer", "en\nconf\nsource script s" + source_options, files});
    output = report.output;
    std::vector<std::string> notes;
    notes.reserve(report.notes.size());
    for (const auto& note : report.notes) notes.push_back(note.text);
    return notes;
  }
  Json setting(const std::string& target, const std::string& attribute) { return get(target).at("data").at(attribute); }

  decltype(semp::Script::files) files;
  std::string source_options;
  std::string output;
};

TEST_F(CliScript, TakesAbbreviationsQuotationsAndComments) {
  EXPECT_THAT(run("  ! a comment\nmessage-sp message-v \"default\"\ncre queue \"a b\\x21\" primary\n"
                  "acc non-ex\nperm all \"consume\"\nmax-spool\xc2\xa0\"12\"\nsub top \xe2\x80\x9cx/> "
                  "y\xe2\x80\x9d\nno shut\n"),
              IsEmpty());
  const std::string queue = "config~/queues/a%20b%21";
  EXPECT_EQ(setting(queue, "accessType"), "non-exclusive");
  EXPECT_EQ(setting(queue, "maxMsgSpoolUsage"), 12);
  EXPECT_EQ(setting(queue, "ingressEnabled"), true);
  EXPECT_EQ(column(queue + "/subscriptions", "subscriptionTopic"), Json::array({"x/> y"}));
}

TEST_F(CliScript, NoResetsClearsAndDeletes) {
  add_queue("q", R"({"maxTtl": 5, "respectTtlEnabled": true})");
  add_queue("gone");
  EXPECT_THAT(
      run("message-spool message-vpn default\nno queue gone\nqueue q\nno max-ttl\nno respect-ttl\nshutdown egress\n"
          "subscription topic a\nno subscription topic a\nreject-msg-to-sender-on-discard including\n"
          "message-vpn default\nservice mqtt ssl shutdown\nno service mqtt listen-port ssl\n"),
      IsEmpty());
  EXPECT_EQ(column("config~/queues", "queueName"), Json::array({"q"}));
  EXPECT_EQ(setting("config~/queues/q", "maxTtl"), 0);
  EXPECT_EQ(setting("config~/queues/q", "respectTtlEnabled"), false);
  EXPECT_EQ(setting("config~/queues/q", "egressEnabled"), false);
  EXPECT_EQ(setting("config~/queues/q", "ingressEnabled"), true);
  EXPECT_EQ(setting("config~/queues/q", "rejectMsgToSenderOnDiscardBehavior"), "always");
  EXPECT_EQ(setting("config~", "serviceMqttTlsListenPort"), 0);
  EXPECT_EQ(setting("config~", "serviceMqttPlainTextListenPort"), 1883);
}

TEST_F(CliScript, EachBadLineHasItsNumberKindAndCauseAndTheRestRun) {
  EXPECT_THAT(run("create message-vpn default\nmessage-vpn default\nmax-connections many\nmax- 3\nfrobnicate\nalias\n"
                  "alias \"open\nno dynamic-message-routing shutdown\ndynamic-message-routing shutdown\nhostname h\n"
                  "client-username default message-vpn default password two words\nmax-connections 7"),
              ElementsAre(StartsWith("s:1: failed: Unable to create message VPN 'default': already exists"),
                          StartsWith("s:3: failed: maxConnectionCount"), StartsWith("s:4: unknown: 'max-' may be"),
                          "s:5: unknown: 'frobnicate' is not known here",
                          "s:6: unknown: the command is incomplete: it needs a value",
                          "s:7: unknown: a quotation mark is not closed", "s:9: only stored: dmrEnabled",
                          "s:10: skipped: 'hostname' is not supported by smfsim",
                          "s:11: unknown: 'password' takes no such word after its value"));
  EXPECT_EQ(setting("config~", "maxConnectionCount"), 7);
  EXPECT_EQ(router.script_problems.size(), 8U);
}

TEST_F(CliScript, LinesOfAModeThatIsNotFollowedCannotShutDownTheModeAroundIt) {
  for (const char* mode :
       {"new-feature\n  inner\n    shutdown\n    exit\n  shutdown\n  exit\n", "new-feature\n  shutdown\nexit\n",
        "kafka\nshutdown\nexit\n", "create proxy p\n  shutdown\n  exit\n"}) {
    EXPECT_THAT(run(std::string("message-vpn default\n") + mode + "alias same-mode"),
                ElementsAre(HasSubstr("lines of its mode")));
    EXPECT_EQ(setting("config~", "enabled"), true) << mode;
    EXPECT_EQ(setting("config~", "alias"), "same-mode") << mode;
    must("PATCH", "config~", R"({"alias": ""})");
  }
}

TEST_F(CliScript, SourcedScriptStopsOnErrorOnlyIfTold) {
  source_options = " stop-on-error no-prompt";
  EXPECT_EQ(run("message-vpn nowhere\ncreate message-vpn later").size(), 1U);
  EXPECT_EQ(column("config/msgVpns", "msgVpnName"), Json::array({"default"}));
}

TEST_F(CliScript, ScriptThatRunsItselfEndsThere) {
  EXPECT_THAT(run("source script s\nsource script s"),
              ElementsAre("s:1: failed: the script 's' is running already, so this one ends here"));
  files["other"] = "source script s";
  EXPECT_THAT(run("source script other"), ElementsAre(StartsWith("other:1: failed: the script 's' is running")));
  files["./s"] = "source script ./s";
  EXPECT_THAT(run("source script ./s"), ElementsAre(StartsWith("s:1: failed: the script './s' is running")));
}

TEST_F(CliScript, ScriptMayRunAgainButNotTooDeeply) {
  files["0"] = "! The end.";
  for (int depth = 1; depth <= 6; ++depth) files[std::to_string(depth)] = "source script " + std::to_string(depth - 1);
  EXPECT_THAT(run("source script 5\nsource script 5"), IsEmpty());
  EXPECT_THAT(run("source script 6"), ElementsAre(HasSubstr("too deeply")));
}

TEST_F(CliScript, WholeDumpLoadsAndAnUnreadablePasswordLetsAnyIn) {
  std::ostringstream dump;
  dump << std::ifstream(smfsim::test::source_path("tests/cases/current-config.cli")).rdbuf();
  for (const std::string& note : run(dump.str())) {
    EXPECT_THAT(note, testing::Not(testing::AnyOf(HasSubstr(": failed"), HasSubstr(": unknown"))));
  }
  const std::string shop = "config/msgVpns/shop";
  EXPECT_EQ(setting(shop, "enabled"), true);
  EXPECT_EQ(setting(shop, "eventConnectionCountThreshold"), Json({{"setValue", 90}, {"clearValue", 70}}));
  EXPECT_EQ(setting(shop + "/queues/billing", "maxRedeliveryCount"), 3);
  EXPECT_EQ(setting(shop + "/clientProfiles/default", "queueDirect1MaxDepth"), 30000);
  EXPECT_EQ(setting(shop + "/jndiConnectionFactories/cf", "transportDirectTransportEnabled"), false);
  EXPECT_EQ(setting(shop + "/mqttSessions/sensor,primary", "queueMaxTtl"), 60);
  EXPECT_EQ(setting(shop + "/restDeliveryPoints/hook/restConsumers/web", "remotePort"), 9099);
  EXPECT_EQ(column(shop + "/aclProfiles/tills/publishTopicExceptions", "publishTopicException"),
            Json::array({"a/>", "b"}));
  EXPECT_EQ(column(shop + "/bridges/east,auto/remoteMsgVpns", "queueBinding"), Json::array({"out"}));
  EXPECT_EQ(setting("config/", "guaranteedMsgingMaxMsgSpoolUsage"), 2000);
  EXPECT_TRUE(
      links.emplace_back().log_in(router, {.door = in_process_door(), .vpn = "shop", .username = "till"}, "any"));
  EXPECT_FALSE(
      links.emplace_back().log_in(router, {.door = in_process_door(), .vpn = "shop", .username = "audit"}, "any"));
}

TEST_F(CliScript, ShowsQueues) {
  add_queue("billing");
  for (int i = 0; i < 10; ++i) send("billing");
  EXPECT_THAT(run("show queue bil*\nsh queue billing message-vpn default detail\nshow version"),
              ElementsAre("s:3: skipped: 'show version' is not supported by smfsim"));
  EXPECT_THAT(output,
              HasSubstr("billing\ndefault                            10       0.00       0.00     0 U U E N P D N\n"));
  EXPECT_THAT(output, HasSubstr("Current Messages Spooled             : 10\n"));
}

// A name that the table misspells would fail only when someone came to use it.
void expect_names_to_exist(const semp::script::Mode& mode, const semp::Resource& resource,
                           std::map<std::string_view, bool>& found) {
  using semp::script::Does;
  for (const auto* end : mode.ends) {
    const auto& command = *end->command;
    const semp::Resource* target = &resource;
    auto names = end->value_names;
    auto arguments = std::span(command.arguments);
    if (command.does == Does::own || command.does == Does::skip) continue;
    if (!arguments.empty() && (command.does != Does::set || arguments[0].starts_with('/'))) {
      for (const auto segment : semp::split(arguments[0].substr(arguments[0].starts_with('/') ? 1 : 0), '/')) {
        target = target->child(segment);
        ASSERT_NE(target, nullptr) << segment;
      }
      arguments = arguments.subspan(1);
    }
    for (const auto argument : arguments) names.push_back(semp::split(argument, ':')[0]);
    for (const auto name : names)
      found[name] |= name == "_" || semp::script::attribute_named(target->type(), name) != nullptr;
    if (command.mode != nullptr) expect_names_to_exist(*command.mode, *target, found);
  }
}

TEST(CliTable, NamesOnlyAttributesThatExist) {
  std::map<std::string_view, bool> found;
  expect_names_to_exist(semp::script::first_mode(), *semp::find_resource(semp::Api::config, ""), found);
  EXPECT_GT(found.size(), 300U);
  for (const auto& [name, exists] : found) EXPECT_TRUE(exists) << name;
}

}  // namespace
}  // namespace smfsim::services::test
