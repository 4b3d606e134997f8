#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/event/ids.hpp"

// The events the simulator knows. Real brokers have more, so readers also accept names that are not here.
namespace smfsim::event {

enum class Severity : std::uint8_t { critical, error, warning, notice, info };
enum class Scope : std::uint8_t { system, vpn, client, subscription };

enum class Repeat : std::uint8_t {
  every,
  until_cleared,  // Once for each object, then silent until `cleared_by` is raised.
  one_shot,       // Once for each client, until SEMP's clearEvent action.
  per_minute,
};

// How a fact is known: from the vendor's documentation, from a real log, or not at all.
enum class Basis : std::uint8_t { docs, seen, guess };

struct Spec {
  Id id;
  std::string_view name;
  Scope scope;
  Severity severity;
  std::string_view text;  // {x} is a field. For a subscription event this is the whole payload.
  Repeat repeat;
  std::optional<Id> cleared_by;
  Basis name_basis;
  Basis severity_basis;
  Basis text_basis;
};

std::span<const Spec> all_specs();
const Spec& spec(Id id);
// Also by a name that earlier releases gave the event.
const Spec* find_spec(std::string_view name);

using Fields = std::vector<std::pair<std::string_view, std::string>>;

// As in topics: "WARNING", "CLIENT", "SUB".
std::string_view name_of(Severity severity);
std::string_view name_of(Scope scope);

// Any spelling that brokers and collectors use, in any case: "WARNING", "warn", "ERRO".
std::optional<Severity> parse_severity(std::string_view word);
std::optional<Scope> parse_scope(std::string_view word);

}  // namespace smfsim::event
