#include <format>

#include "commands.h"
#include "io/file.h"
#include "lockon/device.h"
#include "lockon/surf.h"
#include "lockon/video.h"
#include "window.h"

namespace lockon::cli {

int info() {
  std::string text = std::format("lockon  {}\ncpu     {} cores, {}\n", LOCKON_VERSION, cpu_cores(),
                                 cpu_instructions());
  text += std::format("cuda    {}\n", built_with_cuda() ? "built in" : "not built in");
  if (const std::string why = why_unavailable(Device::cuda()); !why.empty()) {
    text += std::format("gpu     none: {}\n", why);
  }
  for (int index = 0; const GpuInfo& gpu : gpus()) {
    text += std::format("cuda:{}  {}, compute capability {}.{}, {} multiprocessors, {} MiB\n",
                        index++, gpu.name, gpu.compute_capability / 10, gpu.compute_capability % 10,
                        gpu.multiprocessors, gpu.memory_bytes >> 20);
  }
  const std::string why = why_no_ffmpeg();
  text += std::format("ffmpeg  {}\n", why.empty() ? ffmpeg_version() : "none: " + why);
  text += std::format("window  {}\n", built_with_sdl() ? "SDL2" : "none: built without SDL2");
  text += std::format("surf    {}\n", built_with_surf() ? "built in" : "none: left out");
  text += "images  JPEG, PNG, PGM, PPM, Y4M\n";
  io::write_file("-", text);
  return 0;
}

}  // namespace lockon::cli
