#pragma once

#include <string>
#include <string_view>

#include "semp/store.hpp"

// Whole objects, from a store that may keep only what differs from the defaults.
namespace smfsim::semp {

// Null if the attribute has no default.
Json default_of(Store& store, const Attribute& attribute);
Json defaults_of(Store& store, const Type& type);

// Drops the identifying attributes and those at their default.
Json without_defaults(Store& store, const Type& type, const Json& attributes);

// The object with its keys and defaults filled in, or null. It may hold attributes that the path's API lacks.
Json read_object(Store& store, const Path& object);

// The identifying attributes of the object and its parents, as far as the path gives them.
Json identity_of(const Path& path);

// Fails with the first object on the path that does not exist.
Status require_object(Store& store, const Path& object);
// The same for the objects above it, in the words that a write gets.
Status require_parents(Store& store, const Path& object, std::string_view method);

// Bytes that are not UTF-8, which clients can put in names, become U+FFFD.
std::string to_text(const Json& value, int indent = -1);

// "MsgVpnQueueSubscription" under "MsgVpnQueue" is "Subscription".
std::string_view noun_of(const Resource& resource);

}  // namespace smfsim::semp
