#include "sim/router/core/journal.hpp"

#include <algorithm>
#include <utility>

#include "protocol/text/encoding.hpp"

namespace smfsim::router {
namespace {

std::uint64_t bytes_of(const event::Event& event) {
  return event.name.size() + event.router.size() + event.vpn.size() + event.client.size() + event.text.size() +
         event.subscription.size();
}

}  // namespace

[[gnu::flatten]] void Journal::add(Publication&& publication) {
  message_bytes_ += publication.message->wire_size();
  publications_.push_back(std::move(publication));
  while (message_bytes_ > max_message_bytes || publications_.size() > max_publications) {
    const Publication& oldest = publications_.front();
    message_bytes_ -= oldest.message->wire_size();
    dropped_.publications_by_topic.add(*oldest.vpn, oldest.message->topic(), {1, oldest.accepted ? 1U : 0U});
    ++dropped_.publications;
    publications_.pop_front();
  }
}

void Journal::accept(const Message& message, const Label& vpn, std::uint32_t responder_id) {
  const bool is_latest = !publications_.empty() && publications_.back().message == &message;
  auto* entry = is_latest ? &publications_.back() : const_cast<Publication*>(find(message.id()));
  if (entry == nullptr) return dropped_.publications_by_topic.add(*vpn, message.topic(), {.accepted = 1});
  entry->accepted = true;
  entry->responder_id = responder_id;
}

[[gnu::noinline]] void Journal::grow_notes() {
  notes_.set_capacity(std::clamp<std::size_t>(4 * notes_.capacity(), 16, max_notes));
}

[[gnu::flatten]] void Journal::note(const Message& message, Fate fate, const Label& subject) {
  if (notes_.size() == max_notes) {
    dropped_.notes_up_to = std::max(dropped_.notes_up_to, notes_.front().message_id);
  } else if (notes_.full()) {
    grow_notes();
  }
  notes_.push_back({message.origin().published_id, clock_.now(), fate, subject});
}

void Journal::note(const Message& message, Fate fate, const Label& subject, const Label& detail) {
  note(message, fate, subject);
  notes_.back().detail = detail;
}

void Journal::add(event::Event event) {
  event_bytes_ += bytes_of(event);
  events_.push_back(std::move(event));
  ++last_event_id_;
  while (event_bytes_ > max_event_bytes || events_.size() > max_events) {
    const event::Event& oldest = events_.front();
    event_bytes_ -= bytes_of(oldest);
    dropped_.events_by_topic.add(oldest.vpn, topic_of_event_(oldest), {1, 1});
    dropped_.events_by_name.add(oldest.vpn, oldest.name, {1, 1});
    ++dropped_.events;
    events_.pop_front();
  }
}

void Journal::add(RefusedRequest request) {
  constexpr std::size_t max_text_bytes = 300;  // Nothing longer is valid.
  for (std::string* text : {&request.vpn, &request.client, &request.username, &request.endpoint, &request.subject})
    *text = std::string(text::cut_utf8(*text, max_text_bytes));
  ++requests_refused_;
  auto entry = std::ranges::find(refusals_, request, &Refused::request);
  if (entry == refusals_.end()) entry = refusals_.insert(entry, {.request = std::move(request), .times = 0});
  ++entry->times;
  entry->latest = clock_.now();
  refusals_.splice(refusals_.end(), refusals_, entry);
  if (refusals_.size() > max_refusals) refusals_.pop_front();
}

void Journal::add_copy(const Message& copy) {
  copies_.emplace_hint(copies_.end(), copy.id(), copy.origin().published_id);
  if (copies_.size() > max_publications) copies_.erase(copies_.begin());
}

void Journal::clear() {
  publications_.clear();
  notes_.clear();
  events_.clear();
  refusals_.clear();
  copies_.clear();
  message_bytes_ = event_bytes_ = 0;
  dropped_ = {};
  ++times_cleared_;
}

const Journal::Publication* Journal::find(MessageId id) const {
  const auto found =
      std::ranges::lower_bound(publications_, id, {}, [](const Publication& entry) { return entry.message->id(); });
  return found != publications_.end() && found->message->id() == id ? &*found : nullptr;
}

}  // namespace smfsim::router
