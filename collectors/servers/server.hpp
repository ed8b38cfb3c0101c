#pragma once

#include <stdexcept>
#include <variant>

#include "base/trouble.hpp"
#include "collectors/collector.hpp"
#include "os/socket.hpp"

namespace collectors {

// What a server said, and the clues to where its processes are.
struct Reply {
  std::variant<model::WorkReading, model::PostgresReading> reading;
  os::Peer peer;
  std::optional<int> reported_pid;  // as the server knows it, so perhaps of another host or PID namespace
};

// An open connection to a server. Each call asks once, however long that takes.
using Poll = std::function<Reply()>;
using Connect = std::function<Poll()>;

// For a server to which no connection is kept.
inline Connect without_session(Poll ask) {
  return [ask = std::move(ask)] { return Poll{ask}; };
}

// Each touches no server, and throws only for a bad address, which it never quotes.
Connect postgres(const Target& target, const Options& options);
Connect pgbouncer(const Target& target, const Options& options);
Connect mysql(const Target& target, const Options& options);
Connect redis(const Target& target, const Options& options);
Connect haproxy(const Target& target, const Options& options);
Connect nginx(const Target& target, const Options& options);
Connect app(const Target& target, const Options& options);

// A session's connection is gone, and a new one may well work.
struct ConnectionLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The server is there and said no. It logs each such attempt, and only a person can mend the cause.
struct Refused : base::Failure {
  using base::Failure::Failure;
};

}  // namespace collectors
