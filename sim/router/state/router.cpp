
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fmt/compile.h>
#include <algorithm>
#include <charconv>

#include "protocol/text/encoding.hpp"
#include "sim/router/state/events.hpp"

namespace smfsim::router {

std::optional<Version> parse_version(std::string_view text) {
  Version version{};
  const char* at = std::to_address(text.begin());
  const char* end = at + text.size();
  for (std::uint32_t& part : version) {
    const auto [next, error] = std::from_chars(at, end, part);
    if (error != std::errc()) break;
    if (next == end) return version;
    if (*next != '.') break;
    at = next + 1;
  }
  return std::nullopt;
}

std::string to_string(const Version& version) { return fmt::format("{}", fmt::join(version, ".")); }

Observer::Observer(Router& router) : observed_(router) { router.observers.push_back(this); }

Observer::~Observer() { std::erase(observed_.observers, this); }

Router::Router(World& shared, RouterOptions router_options)
    : world(shared),
      options(std::move(router_options)),
      journal(shared.clock, [this](const event::Event& event) { return topic_of(*this, event); }) {}

std::string replication_group_id(std::uint64_t spooler_id, MessageId id) {
  constexpr unsigned low_bits = 44;
  return fmt::format(FMT_COMPILE("rmid1:{:05x}-{:011x}-{:08x}-{:08x}"), spooler_id >> low_bits,
                     spooler_id % (std::uint64_t{1} << low_bits), id >> 32U, id & UINT32_MAX);
}

std::optional<MessageId> parse_replication_group_id(const Router& router, std::string_view text) {
  constexpr std::size_t id_digits = 17;  // With the hyphen between its halves.
  if (text.size() < id_digits) return std::nullopt;
  std::string digits(text.substr(text.size() - id_digits));
  digits.erase(8, 1);
  MessageId id = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), id, 16);
  return text::equal_ignoring_case(text, replication_group_id(router, id)) ? std::optional(id) : std::nullopt;
}

void Router::note_unsupported(std::string_view what) {
  constexpr std::size_t most_kept = 50;
  if (unsupported.size() < most_kept && std::ranges::count(unsupported, what) == 0) unsupported.emplace_back(what);
}

}  // namespace smfsim::router
