#pragma once

#include <boost/circular_buffer.hpp>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>

#include "protocol/event/event.hpp"
#include "sim/router/core/label.hpp"
#include "sim/router/core/message.hpp"
#include "sim/router/core/refused_request.hpp"
#include "sim/router/core/tally.hpp"

namespace smfsim::router {

enum class Fate : std::uint8_t {
  refused,        // Subject: the refusal.
  unmatched,      // No subject.
  faulted,        // Subject: the fault.
  answered,       // Subject: the responder.
  sent_direct,    // Subject: the client, as for the next three.
  dropped_slow,   //
  elided,         //
  kept_local,     //
  bridged,        // Subject: the bridge, as for the next. Detail: where to.
  not_bridged,    // Why.
  spooled,        // Subject: the endpoint, as for all that follow. Detail: see each.
  excepted,       //
  not_selected,   // The selector.
  discarded,      // Why.
  delivered,      // The client.
  acknowledged,   // The client.
  returned,       // Why.
  dead_lettered,  // Why, and where to.
  lost,           // Why: it should have become a dead message.
  removed,        // Why.
};

// What was published and what became of it, with the broker's events. The oldest entries go when it is full.
class Journal {
 public:
  struct Publication {
    MessagePtr message;
    Label vpn;
    Label publisher;  // Null for the broker and the harness.
    std::uint32_t responder_id = 0;
    bool accepted = false;  // Neither refused nor lost to a fault.
  };

  struct Note {
    MessageId message_id = 0;
    Instant at;
    Fate fate = Fate::unmatched;
    Label subject;
    Label detail;
  };

  struct Refused {
    RefusedRequest request;
    Instant latest;
    std::uint64_t times = 1;
  };

  static constexpr std::uint64_t max_message_bytes = std::uint64_t{32} * 1024 * 1024;
  static constexpr std::uint64_t max_event_bytes = max_message_bytes;
  static constexpr std::size_t max_publications = 20'000;
  static constexpr std::size_t max_notes = 100'000;
  static constexpr std::size_t max_events = 20'000;
  static constexpr std::size_t max_refusals = 100;

  Journal(const Clock& clock, std::function<std::string(const event::Event&)> topic_of_event)
      : clock_(clock), topic_of_event_(std::move(topic_of_event)) {}

  void add(Publication&& publication);
  void accept(const Message& message, const Label& vpn, std::uint32_t responder_id);
  void note(const Message& message, Fate fate, const Label& subject, const Label& detail);
  void note(const Message& message, Fate fate, const Label& subject = {});
  void add(event::Event event);
  // One that is made again and again has one entry.
  void add(RefusedRequest request);
  // A copy, such as a dead message, has an id of its own but shares its story with what was published.
  void add_copy(const Message& copy);
  void clear();

  [[nodiscard]] const std::deque<Publication>& publications() const { return publications_; }
  [[nodiscard]] const boost::circular_buffer<Note>& notes() const { return notes_; }
  [[nodiscard]] const std::deque<event::Event>& events() const { return events_; }
  [[nodiscard]] const Publication* find(MessageId id) const;
  [[nodiscard]] const std::list<Refused>& refusals() const { return refusals_; }
  [[nodiscard]] std::uint64_t requests_refused() const { return requests_refused_; }
  // From a copy's id to the published one.
  [[nodiscard]] const std::map<MessageId, MessageId>& copies() const { return copies_; }

  // Since it was last cleared.
  struct Dropped {
    std::uint64_t publications = 0;
    std::uint64_t events = 0;
    MessageId notes_up_to = 0;  // Notes on messages up to this one may be missing.
    Tally publications_by_topic, events_by_topic, events_by_name;
  };
  [[nodiscard]] const Dropped& dropped() const { return dropped_; }
  [[nodiscard]] std::uint64_t times_cleared() const { return times_cleared_; }
  // Events are numbered from 1, in order, over the life of the broker.
  [[nodiscard]] std::uint64_t last_event_id() const { return last_event_id_; }

 private:
  void grow_notes();

  const Clock& clock_;
  std::function<std::string(const event::Event&)> topic_of_event_;
  std::deque<Publication> publications_;
  boost::circular_buffer<Note> notes_;  // It grows as far as the limit.
  std::deque<event::Event> events_;
  std::list<Refused> refusals_;
  std::map<MessageId, MessageId> copies_;
  std::uint64_t requests_refused_ = 0;
  std::uint64_t message_bytes_ = 0;
  std::uint64_t event_bytes_ = 0;
  Dropped dropped_;
  std::uint64_t times_cleared_ = 0;
  std::uint64_t last_event_id_ = 0;
};

}  // namespace smfsim::router
