// Drivers print their IR as they compile, to the standard streams or into files of the working folder.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <set>

#include "base/json.hpp"
#include "base/process.hpp"
#include "probe/answers.hpp"

namespace retrace {
namespace {

/// A driver does not compile a source that it knows.
constexpr const char* kUnseen = "\n// Compiled once more, for its IR.\n";

/// Runs `work` in `folder`, and returns what it printed.
std::string capture_output(const TemporaryFolder& folder, const std::function<void()>& work) {
  const fs::path file = folder / "output";
  {
    const Descriptor output(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!output) fail_with_errno(file, "write it");
    const Descriptor before[] = {Descriptor(::dup(STDOUT_FILENO)), Descriptor(::dup(STDERR_FILENO))};
    const auto redirect = [](int out, int error) {
      std::fflush(nullptr);
      ::dup2(out, STDOUT_FILENO);
      ::dup2(error, STDERR_FILENO);
    };
    Restorer restorer;
    restorer.at_end([&, old_folder = fs::current_path()] {
      redirect(before[0].get(), before[1].get());
      std::error_code ignored;
      fs::current_path(old_folder, ignored);
    });
    redirect(output.get(), output.get());
    fs::current_path(folder.path());
    work();
  }
  return read_file(file);
}

std::string disassembled(const fs::path& module) {
  if (!find_program("spirv-dis")) {
    return fmt::format("{} bytes of SPIR-V. Install spirv-tools to read it here.", fs::file_size(module));
  }
  return run_program({.command = {"spirv-dis", "--no-color", module}}, Seconds(60)).output;
}

}  // namespace

Json ir_answer(LiveFrame& frame, const FrameRender& render, const Experiments& experiments) {
  const TemporaryFolder folder;
  std::string printed;
  frame.run(render.index, {}, [&](const FrameRender& seen, const std::function<void()>& draw) {
    if (seen.index != render.index) return draw();
    Context& context = frame.context();
    if (render.kind == Render::clear || render.kind == Render::blit) return;
    const auto programs = active_programs(context, frame.sources(), render.kind == Render::dispatch);
    glFinish();
    printed = capture_output(folder, [&] {
      // The driver has compiled the application's own program already, so it gets a new copy.
      ProgramVariants copies;
      Restorer restorer;
      for (const ActiveProgram& program : programs) {
        ProgramSource source = frame.sources().of(context, program.traced);
        auto edited = edited_stages(experiments, program.traced);
        for (ProgramSource::Shader& shader : source.shaders) shader.text += kUnseen;
        for (auto& [stage, text] : edited) text += kUnseen;
        copies.use(context, program, source, edited, restorer);
      }
      draw();
      glFinish();
    });
  });

  Json listings = Json::array();
  if (!trim(printed).empty()) listings.push_back({{"title", "Printed by the driver"}, {"text", printed}});
  const std::set<fs::path> files{fs::directory_iterator(folder.path()), fs::directory_iterator()};
  for (const fs::path& file : files) {
    if (file.extension() != ".spv") continue;
    listings.push_back({{"title", fmt::format("SPIR-V ({})", file.filename())}, {"text", disassembled(file)}});
  }
  return {{"listings", std::move(listings)}};
}

}  // namespace retrace
