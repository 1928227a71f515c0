// The rover of rover.py, on an agent's socket. It needs nlohmann/json (nlohmann-json3-dev).
//
//   tutela agent --socket agent.sock --data state/r1 &
//   g++ -std=c++17 rover.cpp -o rover && ./rover agent.sock

#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>

using nlohmann::json;

class Agent {
 public:
  explicit Agent(const std::string& path) : socket_(socket(AF_UNIX, SOCK_STREAM, 0)) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    const timeval patience{10, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot reach " + path);
    }
  }
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent() { close(socket_); }

  // One line out, and its reply back. After a timeout, connect anew: the late reply is stale.
  json say(const json& message) {
    const std::string line = message.dump() + '\n';
    for (size_t done = 0; done < line.size();) {
      const ssize_t sent = send(socket_, line.data() + done, line.size() - done, MSG_NOSIGNAL);
      if (sent < 0) throw std::runtime_error("the agent has hung up");
      done += sent;
    }
    std::string text;
    while (text.empty() || text.back() != '\n') {
      char buffer[4096];
      const ssize_t got = recv(socket_, buffer, sizeof buffer, 0);
      if (got <= 0) throw std::runtime_error("the agent does not answer");
      text.append(buffer, got);
    }
    json reply = json::parse(text);
    if (reply.contains("error")) throw std::runtime_error(reply["error"]["message"]);
    return reply;
  }

 private:
  int socket_;
};

int main(int argc, char** argv) try {
  Agent agent(argc > 1 ? argv[1] : "agent.sock");
  const double length = 2.0;
  double front = length;
  for (int turns = 0; turns < 3;) {
    const json reply = agent.say({{"robot", "r1"}, {"state", {{"front", front}}}});
    if (reply["do"] == "forward") {
      front = std::max(0.0, front - 0.5);
    } else if (reply["do"] == "turn_round") {
      std::cout << "turned round at " << front << " m" << std::endl;
      front = length - front;
      ++turns;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  agent.say({{"robot", "r1"}, {"leave", true}});
} catch (const std::exception& error) {
  // A real robot stops its motors here.
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
