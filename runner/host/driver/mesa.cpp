#include "driver/mesa.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "driver/driver_environment.hpp"

namespace retrace {
namespace {

constexpr const char* kDriverVariables[] = {"GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE"};
constexpr const char* kVendorFiles = "__EGL_VENDOR_LIBRARY_FILENAMES";
constexpr const char* kDriverFolders = "LIBGL_DRIVERS_PATH";

/// Every way to follow one text of each list with one of the next.
Strings combinations(const std::vector<Strings>& lists) {
  Strings texts = {""};
  for (const Strings& list : lists) {
    Strings longer;
    for (const std::string& start : texts) {
      for (const std::string& end : list) longer.push_back(start + end);
    }
    texts = std::move(longer);
  }
  return texts;
}

Strings install_prefixes() { return {"", "usr/", "usr/local/"}; }

/// Looks where Meson installs and builds Mesa's libraries. `names` are shell patterns.
Strings libraries_in(Machine& machine, const fs::path& tree, const Strings& names) {
  Strings folders = combinations({install_prefixes(), {"lib", "lib64", "lib/*-linux-*"}, {"/", "/dri/"}});
  folders.insert(folders.end(), {"src/egl/", "src/gbm/", "src/mapi/shared-glapi/", "src/gallium/targets/dri/"});
  return machine.find(combinations({{literal_pattern(tree / "")}, folders, names}));
}

Strings vulkan_drivers_in(Machine& machine, const fs::path& tree) {
  Strings files = combinations({install_prefixes(), {"share/vulkan/icd.d/*.json"}});
  files.insert(files.end(), {"src/*/*/*_devenv_icd.*.json", "src/*/*/*/*_devenv_icd.*.json"});
  return machine.find(combinations({{literal_pattern(tree / "")}, files}));
}

bool has_egl(Machine& machine, const fs::path& tree) {
  return !libraries_in(machine, tree, {"libEGL_mesa.so.0", "libEGL.so.1"}).empty();
}

Strings folders_of(const Strings& files) {
  Strings folders;
  for (const std::string& file : files) {
    if (std::string folder = fs::path(file).parent_path(); !contains(folders, folder)) folders.push_back(folder);
  }
  return folders;
}

Strings list_in(const Environment& environment, const char* name, const char* fallback = "") {
  Strings items = split(value_in(environment, name).value_or(fallback), ':');
  std::erase(items, "");
  return items;
}

bool is_software_name(const std::string& name) {
  return name.ends_with("swrast") || name == "llvmpipe" || name == "softpipe";
}

bool asks_for_mesa(const Environment& environment) {
  return asks_for_software(environment) || is_on(environment, "mesa_glthread") ||
         std::ranges::any_of(kDriverVariables,
                             [&](const char* name) { return value_in(environment, name).has_value(); });
}

Strings mesas_vendor_files(Machine& machine, Strings patterns) {
  return machine.find(std::move(patterns), "libEGL_mesa");
}

/// The tree that Mesa must come from. An installed vendor file names a bare library, which may be the system's.
fs::path wanted_tree(Machine& machine, const Driver& driver) {
  const Strings files = list_in(driver.environment, kVendorFiles);
  const std::size_t prefix = files.size() == 1 ? files[0].rfind("/share/glvnd/egl_vendor.d/") : std::string::npos;
  if (!driver.mesa.empty() || prefix == std::string::npos) return driver.mesa;
  const std::string tree = files[0].substr(0, prefix);
  return tree != "/usr" && !mesas_vendor_files(machine, {literal_pattern(files[0])}).empty() ? tree : "";
}

void prove_in_tree(Machine& machine, const Driver& driver, const fs::path& tree, const fs::path& library) {
  const Strings paths = machine.resolve({library, tree});
  if (paths[0].starts_with((fs::path(paths[1]) / "").native())) return;
  fail("another Mesa answered for {}: it loaded {}, which is not in {}{}", driver.backend, library, tree,
       driver.mesa.empty() ? "; use --mesa or a backend's `mesa` for such a tree" : "");
}

/// Newer Mesa ignores the variable, and has its driver one folder higher.
void prove_in_driver_folders(Machine& machine, const Driver& driver, const fs::path& library) {
  const Strings folders = list_in(driver.environment, kDriverFolders);
  if (folders.empty()) return;
  Strings paths = combinations({folders, {"/", "/../"}, {library.filename()}});
  paths.push_back(library);
  paths = machine.resolve(paths);
  if (std::ranges::count(paths, paths.back()) > 1) return;
  fail("another Mesa answered for {}: it loaded {} in spite of {}={}; use --mesa or a backend's `mesa` instead",
       driver.backend, library, kDriverFolders, join(folders, ":"));
}

/// Versions of Mesa give the cache's index different sizes. One shortens it under another, which then dies of SIGBUS.
void give_own_shader_cache(const Machine& machine, const fs::path& tree, Environment& environment) {
  constexpr const char* kFolder = "MESA_SHADER_CACHE_DIR";
  fs::path parent = value_in(environment, kFolder).value_or(value_in(environment, "XDG_CACHE_HOME").value_or(""));
  if (const auto home = value_in(environment, "HOME"); parent.empty() && home) parent = fs::path(*home) / ".cache";
  if (parent.empty()) return;
  std::error_code runs_without_cache;
  if (!machine.is_remote()) fs::create_directories(parent, runs_without_cache);  // Mesa makes only the last folder.
  environment[kFolder] = parent / ("retrace-mesa-" + sha256(tree.native()).substr(0, 12));
}

}  // namespace

bool asks_for_software(const Environment& environment) {
  return is_on(environment, "LIBGL_ALWAYS_SOFTWARE") || std::ranges::any_of(kDriverVariables, [&](const char* name) {
           return is_software_name(value_in(environment, name).value_or(""));
         });
}

void reach_mesa(Machine& machine, Environment& environment) {
  if (!asks_for_mesa(environment)) return;
  if (asks_for_software(environment)) environment["LIBGL_ALWAYS_SOFTWARE"] = "1";
  constexpr const char* kUsualFolders = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d";
  const Strings named = list_in(environment, kVendorFiles);
  Strings patterns = named.empty() ? list_in(environment, "__EGL_VENDOR_LIBRARY_DIRS", kUsualFolders) : named;
  for (std::string& path : patterns) path = literal_pattern(path) + (named.empty() ? "/*.json" : "");
  if (const Strings files = mesas_vendor_files(machine, patterns); !files.empty()) environment[kVendorFiles] = files[0];
}

void use_mesa_tree(Machine& machine, const Driver& driver, Environment& environment) {
  const Strings vulkan_drivers = vulkan_drivers_in(machine, driver.mesa);
  const bool has_gl = has_egl(machine, driver.mesa);
  if (!has_gl && (vulkan_drivers.empty() || !driver.uses_vulkan)) {
    fail_at({driver.mesa}, "is no build or install tree of Mesa with EGL: there is no libEGL_mesa.so.0 or libEGL.so.1");
  }
  if (contains(driver.mesa.native(), ":")) fail_at({driver.mesa}, "the loaders cannot take a path with ':' in it");

  Strings path = folders_of(libraries_in(
      machine, driver.mesa, combinations({{"lib"}, {"EGL", "gallium", "gbm", "glapi", "vulkan_"}, {"*.so*"}})));
  std::ranges::copy(list_in(environment, "LD_LIBRARY_PATH"), std::back_inserter(path));
  if (!path.empty()) environment["LD_LIBRARY_PATH"] = join(path, ":");
  if (const Strings folders = folders_of(libraries_in(machine, driver.mesa, {"*_dri.so"})); !folders.empty()) {
    environment[kDriverFolders] = join(folders, ":");
  }
  give_own_shader_cache(machine, driver.mesa, environment);
  if (has_gl) {
    environment[kVendorFiles] = machine.make_temporary(
        "mesa.json", R"({"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_mesa.so.0"}})");
  }
  if (!vulkan_drivers.empty() && !value_in(environment, "VK_DRIVER_FILES") &&
      !value_in(environment, "VK_ICD_FILENAMES")) {
    environment["VK_DRIVER_FILES"] = join(vulkan_drivers, ":");
  }
}

std::optional<std::string> other_than_named(const Driver& driver, const Environment& environment,
                                            const std::string& renderer) {
  const std::string text = to_lower(renderer);
  const bool on_cpu = contains(text, "llvmpipe") || contains(text, "softpipe");
  const bool has_library = !driver.egl_library.empty();
  for (const char* variable : kDriverVariables) {
    const std::string name = value_in(environment, variable).value_or("");
    if (contains(text, name == "virpipe" ? "virgl" : name) || (name.ends_with("swrast") && on_cpu)) continue;
    if (name == "zink" && has_library) continue;
    // The renderer of a hardware driver need not hold its name. GALLIUM_DRIVER cannot choose one, but Mesa's CI sets
    // it.
    const bool must_show = is_software_name(name) || name == "zink" ||
                           (std::string_view(variable) == "GALLIUM_DRIVER" && !driver.follows_environment);
    if (on_cpu || (must_show && !has_library)) return fmt::format("is not that of {}={}", variable, name);
  }
  // Mesa passes over this variable where a device is chosen. virgl and D3D12 count as software drivers for it.
  if (is_on(environment, "LIBGL_ALWAYS_SOFTWARE") && !on_cpu && !has_library && !text.starts_with("virgl") &&
      !text.starts_with("d3d12")) {
    return "is not that of LIBGL_ALWAYS_SOFTWARE";
  }
  return std::nullopt;
}

void prove_mesa_libraries(Machine& machine, const Driver& driver, const Strings& libraries) {
  const fs::path tree = wanted_tree(machine, driver);
  // A tree may hold Vulkan drivers alone, which the system's Zink then runs on.
  const bool gl_of_tree = !tree.empty() && has_egl(machine, tree);
  bool has_driver = false;
  for (const std::string& library : libraries) {
    const std::string name = fs::path(library).filename();
    const bool is_driver = name.starts_with("libgallium") || name.ends_with("_dri.so");
    has_driver |= is_driver;
    if (gl_of_tree && (is_driver || name.starts_with("libEGL_mesa"))) prove_in_tree(machine, driver, tree, library);
    if (is_driver && driver.mesa.empty()) prove_in_driver_folders(machine, driver, library);
    if (name.starts_with("libvulkan_")) prove_vulkan_library(machine, driver, library);
  }
  if (!has_driver && driver.egl_library.empty() && (!tree.empty() || asks_for_mesa(driver.environment))) {
    fail("another driver answered for {}: it is set up for Mesa, but none of Mesa's drivers was loaded",
         driver.backend);
  }
}

void prove_vulkan_library(Machine& machine, const Driver& driver, const fs::path& library) {
  const std::string files = value_in(driver.environment, "VK_DRIVER_FILES").value_or("");
  if (!driver.mesa.empty() && files.starts_with(driver.mesa.native()))
    prove_in_tree(machine, driver, driver.mesa, library);
}

}  // namespace retrace
