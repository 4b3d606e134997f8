#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "semp/writes.hpp"

namespace smfsim::services {

class Node;
struct Model;

// A broker as SEMP's store. What it does not model is kept in the `stored` slot of the nearest object that
// it does, and so goes when that object goes.
class RouterStore final : public semp::Store {
 public:
  enum class Source : std::uint8_t { request, file };

  explicit RouterStore(Node& node, Source source = Source::request) : node_(node), source_(source) {}

  semp::Json read(const semp::Path& object) override;
  bool exists(const semp::Path& object) override;
  std::vector<semp::Key> keys(const semp::Path& collection, const semp::Range& range) override;
  std::size_t size(const semp::Path& collection) override;
  semp::Status write(const semp::Path& object, const semp::Json& all_attributes) override;
  semp::Status remove(const semp::Path& object) override;
  semp::Status act(const semp::Path& action, const semp::Json& arguments) override;
  std::int64_t platform_default(const semp::Attribute& attribute) override;

  // From now on, each write is also added there.
  void record_in(std::vector<semp::Write>& writes) { record_ = &writes; }

  // Whether objects or actions of that route have any effect.
  static bool is_modelled(std::string_view route);
  // The attributes of an existing config object that have an effect, sorted.
  std::vector<std::string> modelled_attributes(const semp::Path& object);
  // What differs from a fresh broker and has no effect.
  std::vector<std::string> stored_only_settings();

 private:
  Node& node_;
  Source source_;
  std::vector<semp::Write>* record_ = nullptr;
  std::map<const Model*, semp::Json> modelled_;  // One object of each, for the names of its attributes.
};

}  // namespace smfsim::services
