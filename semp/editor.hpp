#pragma once

#include <string_view>

#include "semp/access.hpp"
#include "semp/opaque.hpp"

namespace smfsim::semp {

// Changes config objects by the rules of POST, PUT, PATCH and DELETE. Each call applies wholly or not at all.
struct Editor {
  Store& store;
  const Caller& caller;
  // Set when the request has `opaquePassword`.
  const OpaqueCipher* cipher = nullptr;
  // A config file describes a state, not steps: it needs no write-only partners, and nothing is disabled first.
  // The described rules are left to its loader.
  bool from_file = false;

  // Returns the path of the new object. `collection` may have its key already.
  Result<Path> post(const Path& collection, Json body) const;
  Status put(const Path& object, Json body) const;
  Status patch(const Path& object, Json body) const;
  Status remove(const Path& object) const;
};

// The key that a body gives its object in that collection.
Result<Key> key_from_body(const Resource& collection, const Json& body);

// Puts "Problem with <method>: " before a store's refusal, where the broker would.
Status attributed(Status status, std::string_view method);

}  // namespace smfsim::semp
