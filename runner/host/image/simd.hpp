#pragma once

namespace retrace {

using EightFloats = float __attribute__((vector_size(32)));
using SixteenFloats = float __attribute__((vector_size(64)));

#if defined(__x86_64__)
template <class Work>
[[gnu::target("avx512f,avx512bw,avx512vl,fma"), gnu::flatten]] void run_with_avx512(const Work& work) {
  work(SixteenFloats{});
}

template <class Work>
[[gnu::target("avx2,fma,popcnt"), gnu::flatten]] auto run_with_avx2(const Work& work) {
  return work();
}
#endif

/// Calls `work`, in a copy that is compiled for wide vectors where the processor has them.
template <class Work>
auto vectorised(const Work& work) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_with_avx2(work);
#endif
  return work();
}

/// The same for work on floats, which gains from still wider vectors. Its argument has the type to use for them.
template <class Work>
void in_widest_lanes(const Work& work) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) return run_with_avx512(work);
#endif
  vectorised([&] { work(EightFloats{}); });
}

}  // namespace retrace
