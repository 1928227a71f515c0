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
#include <csignal>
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
    const timeval patience{2, 0};  // The motors keep their last command for this long at most.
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

// Stands in for your sensors and motors. It stops when it goes out of scope, also by an exception.
class Rover {
 public:
  ~Rover() { drive("stop"); }

  double front() const { return front_; }
  int turns() const { return turns_; }

  void drive(const std::string& action) {
    if (is_moving_ && action == "stop") std::cerr << "the motors are off\n";
    is_moving_ = action != "stop";
    if (action == "forward") {
      front_ = std::max(0.0, front_ - 0.5);
    } else if (action == "turn_round") {
      std::cout << "turned round at " << front_ << " m" << std::endl;
      front_ = kLength - front_;
      ++turns_;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }

 private:
  static constexpr double kLength = 2.0;
  double front_ = kLength;
  int turns_ = 0;
  bool is_moving_ = false;
};

volatile std::sig_atomic_t is_ending = 0;

int main(int argc, char** argv) try {
  // By default these signals end a program without running its destructors.
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { is_ending = 1; });
  Agent agent(argc > 1 ? argv[1] : "agent.sock");
  Rover rover;
  while (rover.turns() < 3 && !is_ending) {
    const json reply = agent.say({{"robot", "r1"}, {"state", {{"front", rover.front()}}}});
    rover.drive(reply.at("do"));
  }
  rover.drive("stop");
  agent.say({{"robot", "r1"}, {"leave", true}});
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
