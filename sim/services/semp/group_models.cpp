// Authorization groups. They are listed in their order of priority, which an export therefore keeps.
#include <algorithm>
#include <array>

#include "sim/services/semp/fields.hpp"
#include "sim/services/semp/model.hpp"

namespace smfsim::services {
namespace {

using Groups = std::vector<router::AuthorizationGroup>;

constexpr const char* order_after = "orderAfterAuthorizationGroupName";
constexpr const char* order_before = "orderBeforeAuthorizationGroupName";

void pair_up_group(const Fields& field, router::AuthorizationGroup& group) {
  field("enabled", group.enabled);
  field("clientProfileName", group.profile);
  field("aclProfileName", group.acl_profile);
}

auto group_named(auto& groups, const std::string& name) {
  return std::ranges::find(groups, name, &router::AuthorizationGroup::name);
}

semp::Json read_group(const Place& at) {
  const router::AuthorizationGroup* found = at.vpn->config().find_group(at.name());
  if (found == nullptr) return nullptr;
  router::AuthorizationGroup group = *found;
  semp::Json object;
  pair_up_group(Fields::shown_in(object), group);
  return object;
}

std::vector<semp::Key> list_groups(const Place& at, const semp::Range& range) {
  const Groups& groups = at.vpn->config().groups;
  auto next = range.from.empty() ? groups.begin() : group_named(groups, range.from.front());
  if (!range.from.empty() && next != groups.end()) ++next;
  std::vector<semp::Key> keys;
  for (; next != groups.end() && keys.size() < range.limit; ++next) keys.push_back({next->name});
  return keys;
}

// A new one comes last [spec].
semp::Status write_group(const Place& at, const semp::Json& attributes) {
  const bool goes_after = !attributes.value(order_after, "").empty();
  const char* order = goes_after ? order_after : order_before;
  const std::string neighbour = attributes.value(order, "");
  // A group may name itself, even as it is made [vendor test].
  const bool moves = !neighbour.empty() && neighbour != at.name();
  if (moves && at.vpn->config().find_group(neighbour) == nullptr) return semp::no_match(order, neighbour);
  return at.edit([&](router::VpnObjects& objects) {
    Groups& groups = objects.groups;
    if (objects.find_group(at.name()) == nullptr) groups.push_back({at.name()});
    const auto own = group_named(groups, at.name());
    pair_up_group(Fields::taken_from(attributes), *own);
    if (!moves) return;
    router::AuthorizationGroup moved = std::move(*own);
    groups.erase(own);
    groups.insert(group_named(groups, neighbour) + (goes_after ? 1 : 0), std::move(moved));
  });
}

semp::Status remove_group(const Place& at) {
  return at.edit([&](router::VpnObjects& objects) { objects.groups.erase(group_named(objects.groups, at.name())); });
}

constexpr auto group_table = std::to_array<Model>({{.route = "msgVpns/authorizationGroups",
                                                    .read = read_group,
                                                    .keys = list_groups,
                                                    .write = write_group,
                                                    .remove = remove_group}});

}  // namespace

std::span<const Model> group_models() { return group_table; }

}  // namespace smfsim::services
