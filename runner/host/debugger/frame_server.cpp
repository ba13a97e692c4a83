#include "debugger/frame_server.hpp"

#include <httplib.h>
#include <sys/random.h>

#include <csignal>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "debugger/page.hpp"
#include "image/png.hpp"
#include "suite/verdict.hpp"

namespace retrace {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::size_t kLargestBody = 4 << 20;
/// A browser keeps connections open, and each holds a thread.
constexpr std::size_t kThreads = 32;

std::string random_word() {
  char bytes[16];
  if (::getentropy(bytes, sizeof bytes) != 0) fail_with_errno({}, "make a token");
  return to_hex({bytes, sizeof bytes});
}

void send_json(Response& response, const std::string& text) { response.set_content(text, "application/json"); }

void send_error(Response& response, const std::string& kind, const std::string& message,
                std::optional<CallNumber> call = {}) {
  const std::map<std::string, int> statuses = {{"bad_request", 400}, {"unauthorized", 401}, {"forbidden", 403},
                                               {"not_found", 404},   {"cancelled", 409},    {"failed", 422},
                                               {"stale", 409},       {"crash", 502},        {"timeout", 504}};
  response.status = statuses.at(kind);
  Json error = {{"error", message}, {"kind", kind}};
  if (call) error["call"] = *call;
  send_json(response, json_text(error, -1));
}

/// Another site's page can reach loopback, by name or by rebinding its own. It cannot forge these headers.
bool admits(const Request& request, Response& response, int port, const std::string& token) {
  const Strings hosts = {fmt::format("{}:{}", kLoopback, port), fmt::format("localhost:{}", port)};
  const std::string host = request.get_header_value("Host");
  const bool is_ours = contains(hosts, host) &&
                       (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
  // Hashing first makes the time of the comparison tell nothing about the token.
  const std::string header = request.get_header_value("Authorization");
  const bool has_token =
      sha256(header.starts_with("Bearer ") ? header.substr(7) : request.get_param_value("token")) == sha256(token);
  if (is_ours && has_token) return true;
  if (is_ours) response.set_header("WWW-Authenticate", "Bearer");
  is_ours ? send_error(response, "unauthorized", "the token is missing or wrong")
          : send_error(response, "forbidden", "the Host or the Origin is not this server's");
  return false;
}

httplib::Server::Handler answering(const std::function<void(const Request&, Response&)>& work) {
  return [work](const Request& request, Response& response) {
    try {
      work(request, response);
    } catch (const Refusal& refusal) {
      send_error(response, refusal.kind(), refusal.what(), refusal.lost_in());
    } catch (const std::exception& error) {
      send_error(response, "failed", error.what());
    }
  };
}

httplib::Server::Handler with_json(const std::function<std::string(const Request&)>& work) {
  return answering([work](const Request& request, Response& response) { send_json(response, work(request)); });
}

FrameChoice frame_choice_in(const std::string& body) {
  const Json json = Json::parse(
      body, [](int depth, Json::parse_event_t, Json&) { return depth < 2; }, false);
  const bool is_sound = json.is_object() && json.size() == 1 &&
                        (json.contains("frame") || json.contains("call") || json.contains("crash")) &&
                        json.front().is_number_unsigned();
  if (!is_sound) throw Refusal("bad_request", R"(the body must be {"frame": N}, {"call": N} or {"crash": N})");
  return json.contains("crash") ? FrameChoice{.call = json.front().get<CallNumber>(), .is_crash = true}
                                : json.get<FrameChoice>();
}

/// The renders that an undo is limited to; nothing for all.
std::optional<std::set<std::size_t>> renders_in(const std::string& body) {
  if (body.empty()) return std::nullopt;
  const Json json = Json::parse(
      body, [](int depth, Json::parse_event_t, Json&) { return depth < 3; }, false);
  const Json renders = json.is_object() ? json.value("renders", Json()) : Json();
  if (!renders.is_array() || !std::ranges::all_of(renders, &Json::is_number_unsigned))
    throw Refusal("bad_request", R"(the body must be empty, or {"renders": [N, ...]})");
  return renders.get<std::set<std::size_t>>();
}

FrameSession::Revision revision_in(const Request& request) {
  if (!request.has_param("revision")) return std::nullopt;
  const auto revision = parse_integer(request.get_param_value("revision"));
  if (!revision) throw Refusal("bad_request", "`revision` must be a whole number");
  return *revision;
}

const Expectation& expectation_of(FrameSession& session, const Request& request) {
  const Row* target = session.target(revision_in(request));
  if (target == nullptr || !fs::exists(target->expected.golden))
    throw Refusal("not_found", "there is no golden for what is being served");
  return target->expected;
}

std::string verdict_text(FrameSession& session, const Request& request) {
  const Expectation& expected = expectation_of(session, request);
  const Question question{"image", request.matches[1], {request.params.begin(), request.params.end()}};
  const Image image = session.ask(question, revision_in(request)).image;
  const Verdict verdict =
      judge(expected, image, Json::parse(session.describe(revision_in(request))).at("driver").at("renderer"));
  const std::optional<Comparison>& comparison = verdict.comparison;
  std::vector<Rect> regions = comparison ? comparison->regions : std::vector<Rect>();
  if (Gate gate = expected.gate; comparison && !comparison->passed && !gate.local_check.enabled) {
    gate.local_check.enabled = true;  // It has no say in this case, but still tells where to look.
    regions = compare(verdict.golden_picture, image, gate).regions;
  }
  return json_text({{"passed", verdict.status == Status::pass},
                    {"message", verdict.message},
                    {"ssim", comparison ? Json(comparison->ssim) : Json()},
                    {"regions", regions}},
                   -1);
}

void add_questions(httplib::Server& server, FrameSession& session) {
  const auto add = [&](const std::string& route, const std::string& what) {
    server.Get(route, answering([&session, what](const Request& request, Response& response) {
                 Question question{what, request.matches[1], {request.params.begin(), request.params.end()}};
                 if (what == "texture") question.parameters["unit"] = request.matches[2];
                 const Answer answer = session.ask(question, revision_in(request));
                 response.set_header("X-Retrace-Source", answer.fallback.empty() ? "rerun" : "fresh");
                 answer.json.empty() ? response.set_content(encode_png(answer.image), "image/png")
                                     : send_json(response, answer.json);
               }));
  };
  add("/api/renders", "renders");
  add("/api/metrics", "metrics");
  for (const std::string what : {"calls", "image", "pixel", "shaders", "ir", "state"})
    add(R"(/api/renders/(\d+)/)" + what, what);
  add(R"(/api/renders/(\d+)/textures/(\d+)/image)", "texture");
}

void add_routes(httplib::Server& server, FrameSession& session) {
  server.Get("/", [](const Request&, Response& response) {
    const std::string nonce = random_word();
    response.set_header(
        "Content-Security-Policy",
        fmt::format("default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; "
                    "img-src 'self' blob: data:; base-uri 'none'; frame-ancestors 'none'",
                    nonce));
    response.set_content(frame_page(nonce), "text/html; charset=utf-8");
  });
  server.Get("/api/golden", answering([&session](const Request& request, Response& response) {
               response.set_content(encode_png(read_png(expectation_of(session, request).golden)), "image/png");
             }));
  server.Get(R"(/api/renders/(\d+)/verdict)",
             with_json([&](const Request& request) { return verdict_text(session, request); }));
  server.Get("/api/frame", with_json([&](const Request& request) { return session.describe(revision_in(request)); }));
  server.Post("/api/frame", with_json([&](const Request& request) {
                return session.move_to(frame_choice_in(request.body), revision_in(request));
              }));
  server.Get("/api/experiments",
             with_json([&](const Request& request) { return session.experiments(revision_in(request)); }));
  server.Post("/api/experiments", with_json([&](const Request& request) {
                return session.add_experiment(request.body, revision_in(request));
              }));
  server.Delete("/api/experiments", with_json([&](const Request& request) {
                  return session.remove_experiments({}, {}, revision_in(request));
                }));
  server.Delete(R"(/api/experiments/(\d{1,18}))", with_json([&](const Request& request) {
                  return session.remove_experiments(parse_integer(request.matches[1].str()), renders_in(request.body),
                                                    revision_in(request));
                }));
  add_questions(server, session);
  server.set_error_handler([](const Request&, Response& response) {
    if (response.status == 404 && response.body.empty()) send_error(response, "not_found", "there is no such route");
  });
}

}  // namespace

void serve_frame(FrameSession& session, int port, const std::function<void(const std::string& address)>& on_listening) {
  std::signal(SIGPIPE, SIG_IGN);  // A browser hangs up on questions that it no longer needs.
  const std::string token = random_word();
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(1000);
  server.set_payload_max_length(kLargestBody);
  // The library's own options would let a second program listen on the same port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}, {"Referrer-Policy", "no-referrer"}});
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    using Handled = httplib::Server::HandlerResponse;
    if (admits(request, response, port, token)) return Handled::Unhandled;
    response.set_header("Connection", "close");  // Its body is left unread.
    return Handled::Handled;
  });
  add_routes(server, session);

  const int wanted = port;
  port = wanted == 0 ? server.bind_to_any_port(kLoopback) : server.bind_to_port(kLoopback, wanted) ? wanted : -1;
  if (port < 0) fail("cannot listen on port {} of {}: it is in use, or not ours to take", wanted, kLoopback);
  on_listening(fmt::format("http://{}:{}/?token={}", kLoopback, port, token));
  if (!server.listen_after_bind()) fail("the server on port {} stopped", port);
}

}  // namespace retrace
