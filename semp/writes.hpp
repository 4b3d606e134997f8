#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "semp/store.hpp"

// What one store has taken, to be given to another without being checked again.
namespace smfsim::semp {

struct Write {
  Path object;
  Json attributes;  // Those that differ from their defaults.
};

Status repeat_writes(Store& store, const std::vector<Write>& writes);

}  // namespace smfsim::semp
