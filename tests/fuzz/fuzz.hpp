#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/broker/core.hpp"

// No target opens a socket, resolves a name or touches a file: they all stay below sim/net.
namespace smfsim::fuzz {

// In formats.cpp.
void try_sdt(std::string_view input);
void try_selector(std::string_view input);
void try_topic(std::string_view input);
void try_logs(std::string_view input);

// In sessions.cpp.
void try_smf_session(std::string_view input);
void try_mqtt_session(std::string_view input);
void try_amqp_session(std::string_view input);

// In requests.cpp.
void try_rest(std::string_view input);
void try_semp(std::string_view input);
void try_control_api(std::string_view input);
void try_config(std::string_view input);
void try_script(std::string_view input);

// In tokens.cpp.
void try_token(std::string_view input);

// A wrong answer is a finding, as a crash is.
void require(bool holds, std::string_view claim, std::string_view detail = "");

// An input is a few pieces, with a line of "--" between them. seeds.py writes the same.
std::vector<std::string_view> pieces_of(std::string_view input);

// A broker that checks its invariants after every step.
std::shared_ptr<detail::Core> make_broker();
// As the network takes one: an input may make a loop, which is stopped and is no finding.
template <class Action>
void step(detail::Core& core, const Action& action) {
  core.simulation.step(action);
}
void move_clock(detail::Core& core, router::Duration duration);

// Gives the broker something for an input to find: queues, and messages on one of them.
void furnish(detail::Core& core);

// Ends every client and then resets the broker, and checks that they leave nothing behind.
void check_nothing_is_left(detail::Core& core);

}  // namespace smfsim::fuzz
