#include "semp/writes.hpp"

#include <map>

#include "semp/objects.hpp"

namespace smfsim::semp {

Status repeat_writes(Store& store, const std::vector<Write>& writes) {
  // One whole object for each type, which goes back to its defaults after each write: making one costs more.
  std::map<const Type*, Json> wholes;
  for (const auto& [object, given] : writes) {
    const Type& type = object.resource->type();
    Json& whole = wholes[&type];
    if (whole.is_null()) whole = defaults_of(store, type);
    whole.update(given);
    whole.update(identity_of(object));
    if (auto written = store.write(object, whole); !written) return written;
    for (const auto& [name, value] : given.get_ref<const Json::object_t&>()) {
      const Attribute* attribute = type.find(name);
      whole[name] = attribute != nullptr ? default_of(store, *attribute) : Json();
      if (whole[name].is_null()) whole.erase(name);
    }
  }
  return {};
}

}  // namespace smfsim::semp
