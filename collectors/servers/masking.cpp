#include "collectors/servers/masking.hpp"

#include "base/errors.hpp"
#include "http/secrets.hpp"

namespace collectors {
namespace {

// Each error keeps the type by which the poller decides when to ask again.
template <typename Action>
auto with_masked_errors(const std::vector<std::string>& passwords, const Action& action) {
  const auto masked = [&](const std::exception& error) {
    http::Secrets secrets;
    for (const auto& password : passwords) {
      secrets.add(password);
      secrets.add(base::join(base::words(password), " "));  // as it is once a message has been put on one line
    }
    return secrets.masked(error.what());
  };
  try {
    return action();
  } catch (const base::Unavailable& error) {
    throw base::Unavailable{masked(error)};
  } catch (const ConnectionLost& error) {
    throw ConnectionLost{masked(error)};
  } catch (const Refused& error) {
    throw Refused{masked(error), error.trouble};
  } catch (const std::exception& error) {
    throw base::Failure{masked(error), base::trouble_in(error)};
  }
}

}  // namespace

Poll connect_masking(const std::vector<std::string>& passwords, const Connect& connect) {
  const Poll poll = with_masked_errors(passwords, connect);
  return [passwords, poll] { return with_masked_errors(passwords, poll); };
}

}  // namespace collectors
