#pragma once

#include <string_view>
#include <vector>

#include "semp/store.hpp"

// Rules that the specification gives only in the prose of its descriptions. That the broker refuses a request that
// breaks one is documented; the codes and wordings are guesses.
namespace smfsim::semp {

// Whether any rule reads one of these attributes. Defaults break none.
bool may_break_described_rules(std::string_view route, const Json& attributes);

// The rules that `next` breaks. `current` is null for a new object. A rule is passed over if none of its attributes
// changes, so an object that a config file left in breach can still be written back.
std::vector<Error> broken_described_rules(Store& store, const Path& object, const Json& current, const Json& next);

}  // namespace smfsim::semp
