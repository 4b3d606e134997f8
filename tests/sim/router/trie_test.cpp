#include "sim/router/routing/trie.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/router/routing/recent_routes.hpp"
#include "support/cases.hpp"

namespace smfsim::router {
namespace {

TEST(Trie, AgreesWithEveryTopicCase) {
  Subscriber subscriber;
  for (const auto& item : test::read_json_case("topics.json")) {
    if (item["expect"].get<std::string>().starts_with("invalid")) continue;
    const bool is_smf = item["syntax"] == "smf";
    const auto name = item["topic"].get<std::string>();
    SubscriptionTrie trie;
    trie.add(topic::parse_subscription(item["subscription"].get<std::string>(),
                                       is_smf ? topic::Syntax::smf : topic::Syntax::mqtt)
                 ->filter,
             {&subscriber});
    std::vector<Route> routes;
    trie.match(is_smf ? name : topic::from_mqtt(name), routes);
    EXPECT_EQ(routes.size(), item["expect"] == "match" ? 1U : 0U) << item;
  }
}

std::string random_path(const std::vector<std::string>& levels) {
  std::string path = *rc::gen::elementOf(levels);
  for (int more = *rc::gen::inRange(0, 4); more > 0; --more) path += "/" + *rc::gen::elementOf(levels);
  return path;
}

void check_against_plain_matcher() {
  const std::vector<std::string> filter_levels{"a", "ab", "b", "*", "a*", "ab*", ">", "\x03", "#P2P", "#*", "$x"};
  const std::vector<std::string> topic_levels{"a", "ab", "abc", "b", "", "*", ">", "#P2P", "$x"};
  constexpr std::size_t count = 40;
  std::vector<Subscriber> subscribers(count);
  std::vector<std::optional<topic::Filter>> filters;
  std::vector<RouteId> ids;
  SubscriptionTrie trie;
  for (Subscriber& subscriber : subscribers) {
    const auto& filter = *filters.emplace_back(topic::parse_subscription(random_path(filter_levels))->filter);
    ids.push_back(trie.add(filter, {&subscriber}));
  }
  for (std::size_t removed = 0; removed < count; ++removed) {
    const std::string name = random_path(topic_levels);
    std::vector<Subscriber*> expected;
    for (std::size_t i = removed; i < count; ++i) {
      if (topic::matches(*filters[i], name)) expected.push_back(&subscribers[i]);
    }
    std::vector<Route> found;
    trie.match(name, found);
    std::ranges::sort(found, {}, &Route::subscriber);
    RC_ASSERT(std::ranges::equal(found, expected, {}, &Route::subscriber));
    trie.remove(*filters[removed], ids[removed]);
  }
  RC_ASSERT(trie.unique_filters() == 0U);
}

TEST(Trie, AgreesWithThePlainMatcherWhileSubscriptionsComeAndGo) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);  // Set it yourself to try other seeds.
  EXPECT_TRUE(rc::check(check_against_plain_matcher));
}

TEST(RecentRoutes, FollowEveryChange) {
  Subscriber subscriber;
  SubscriptionTrie trie;
  RecentRoutes recent(trie);
  const auto count_thrice = [&] {
    std::size_t count = 0;
    for (int turn = 0; turn < 3; ++turn) count += recent.match("a").size();
    return count;
  };
  const auto filter = topic::parse_subscription("a")->filter;
  EXPECT_EQ(count_thrice(), 0U);
  const RouteId id = trie.add(filter, {&subscriber});
  EXPECT_EQ(count_thrice(), 3U);
  trie.remove(filter, id);
  EXPECT_EQ(count_thrice(), 0U);
  trie.add(filter, {&subscriber});
  EXPECT_EQ(count_thrice(), 3U);
  trie.clear();
  EXPECT_EQ(count_thrice(), 0U);
}

TEST(RecentRoutes, AgreeWithTheTrieBeyondWhatTheyCanHold) {
  // First the limit on topics is reached, and then the one on routes.
  for (const std::size_t shared_routes : {std::size_t{0}, 2 * RecentRoutes::max_routes / RecentRoutes::max_topics}) {
    std::vector<Subscriber> subscribers(RecentRoutes::max_topics + 100);
    SubscriptionTrie trie;
    RecentRoutes recent(trie);
    for (std::size_t index = 0; index < subscribers.size(); ++index) {
      trie.add(topic::parse_subscription(std::to_string(index))->filter, {&subscribers[index]});
      if (index < shared_routes) trie.add(topic::parse_subscription(">")->filter, {&subscribers[index]});
    }
    for (std::size_t turn = 0; turn < 3 * subscribers.size(); ++turn) {
      for (const std::string& name : {std::to_string(turn / 3), std::to_string(turn / 7)}) {
        std::vector<Route> expected;
        trie.match(name, expected);
        ASSERT_TRUE(std::ranges::equal(recent.match(name), expected, {}, &Route::subscriber, &Route::subscriber))
            << name;
      }
    }
  }
}

}  // namespace
}  // namespace smfsim::router
