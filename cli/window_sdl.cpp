#define SDL_DISABLE_IMMINTRIN_H  // It would double the time that this file takes to compile.
#include <SDL2/SDL.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string_view>

#include "core/fail.h"
#include "io/canvas.h"
#include "lockon/draw.h"
#include "window.h"

namespace lockon::cli {
namespace {

// clang-format off
#define LOCKON_SDL_FUNCTIONS(X) \
  X(CreateRenderer) X(CreateTexture) X(CreateWindow) X(DestroyRenderer) X(DestroyTexture) \
  X(DestroyWindow) X(GetCurrentVideoDriver) X(GetDisplayUsableBounds) X(GetError) X(GetWindowID) \
  X(GetWindowSize) X(InitSubSystem) X(RenderClear) X(RenderCopy) X(RenderDrawRect) \
  X(RenderPresent) X(SetHint) X(SetRenderDrawColor) X(SetWindowTitle) X(SetYUVConversionMode) \
  X(UpdateYUVTexture) X(WaitEventTimeout)
// clang-format on

struct Sdl {
#define LOCKON_DECLARE(name) decltype(&SDL_##name) name;  // NOLINT(bugprone-macro-parentheses)
  LOCKON_SDL_FUNCTIONS(LOCKON_DECLARE)
#undef LOCKON_DECLARE
};

Sdl load_sdl() {
  constexpr std::string_view instead = "give boxes as options, and write a video to watch";
  void* library = dlopen("libSDL2-2.0.so.0", RTLD_LAZY);
  if (library == nullptr) fail("a window needs SDL2: install libsdl2-2.0-0, or {}", instead);
  Sdl sdl{};
#define LOCKON_FIND(name) \
  sdl.name = reinterpret_cast<decltype(sdl.name)>(dlsym(library, "SDL_" #name));
  LOCKON_SDL_FUNCTIONS(LOCKON_FIND)
#undef LOCKON_FIND
  sdl.SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  sdl.SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
  sdl.SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  // Without a display, SDL would go on with a window that no one sees.
  if (sdl.InitSubSystem(SDL_INIT_VIDEO) != 0 ||
      std::string_view(sdl.GetCurrentVideoDriver()) == "offscreen") {
    fail("there is no display for a window: set DISPLAY or WAYLAND_DISPLAY, or {}", instead);
  }
  return sdl;
}

const Sdl& sdl() {
  static const Sdl functions = load_sdl();
  return functions;
}

template <class T>
T* made(T* object) {
  if (object == nullptr) fail("cannot show the window: {}", sdl().GetError());
  return object;
}

char key_of(SDL_Keycode code) {
  if (code == SDLK_RIGHT) return Event::right_arrow;
  if (code == SDLK_BACKSPACE) return Event::erase;
  return code < 128 ? static_cast<char>(code) : '\0';
}

}  // namespace

struct Window::State {
  struct Destroy {
    void operator()(SDL_Window* window) const { sdl().DestroyWindow(window); }
    void operator()(SDL_Renderer* renderer) const { sdl().DestroyRenderer(renderer); }
    void operator()(SDL_Texture* texture) const { sdl().DestroyTexture(texture); }
  };

  void open(const std::string& title, const Frame& frame) {
    SDL_Rect screen{.w = 1280, .h = 720};
    sdl().GetDisplayUsableBounds(0, &screen);
    const double fit = 0.9 * std::min(static_cast<double>(screen.w) / frame.width(),
                                      static_cast<double>(screen.h) / frame.height());
    constexpr int least_side = 640;
    const int whole_zoom = std::max(1, least_side / std::max(frame.width(), frame.height()));
    const double zoom = std::min<double>(fit, whole_zoom);
    const auto side = [&](int pixels) { return std::max(16, static_cast<int>(zoom * pixels)); };
    window.reset(
        made(sdl().CreateWindow(title.c_str(), SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                side(frame.width()), side(frame.height()), SDL_WINDOW_RESIZABLE)));
    renderer.reset(made(sdl().CreateRenderer(window.get(), -1, 0)));
  }

  void upload(const Frame& frame, std::span<const Track> tracks) {
    const int width = (frame.width() + 1) / 2;
    const int height = (frame.height() + 1) / 2;
    if (u.view().width != width || u.view().height != height) {
      texture.reset(made(sdl().CreateTexture(renderer.get(), SDL_PIXELFORMAT_IYUV,
                                             SDL_TEXTUREACCESS_STREAMING, 2 * width, 2 * height)));
      y = Image(2 * width, 2 * height, 1);
      u = Image(width, height, 1);
      v = Image(width, height, 1);
    }
    const bool bt601 = frame.matrix == ColorMatrix::bt601;
    const Frame canvas = Frame::yuv(y, u, v, bt601 ? ColorMatrix::bt601 : ColorMatrix::bt709);
    io::fill_canvas(frame, frame.width(), frame.height(), canvas);
    draw_tracks(canvas, tracks);
    sdl().SetYUVConversionMode(bt601 ? SDL_YUV_CONVERSION_BT601 : SDL_YUV_CONVERSION_BT709);
    sdl().UpdateYUVTexture(texture.get(), nullptr, y.view().at(0, 0), 2 * width, u.view().at(0, 0),
                           width, v.view().at(0, 0), width);
  }

  /// Centers the picture in the window, as large as it fits.
  void place() {
    int width = 0;
    int height = 0;
    sdl().GetWindowSize(window.get(), &width, &height);
    const Point room = {.x = static_cast<float>(width), .y = static_cast<float>(height)};
    const Point size = {.x = static_cast<float>(y.view().width),
                        .y = static_cast<float>(y.view().height)};
    scale = std::min(room.x / size.x, room.y / size.y);
    origin = {.x = (room.x - (scale * size.x)) / 2, .y = (room.y - (scale * size.y)) / 2};
  }

  [[nodiscard]] SDL_Rect on_screen(const Box& box, int margin = 0) const {
    const auto whole = [](float pixels) { return static_cast<int>(std::lround(pixels)); };
    return {.x = whole(origin.x + (scale * box.x)) - margin,
            .y = whole(origin.y + (scale * box.y)) - margin,
            .w = whole(scale * box.width) + (2 * margin),
            .h = whole(scale * box.height) + (2 * margin)};
  }

  [[nodiscard]] std::optional<Event> mouse(Event::Kind kind, Uint32 window_id, int x, int y) const {
    if (window_id != sdl().GetWindowID(window.get())) return {};
    return Event{.kind = kind,
                 .at = {.x = (static_cast<float>(x) - origin.x) / scale,
                        .y = (static_cast<float>(y) - origin.y) / scale}};
  }

  [[nodiscard]] std::optional<Event> translate(const SDL_Event& event) const {
    using enum Event::Kind;
    const SDL_MouseButtonEvent& button = event.button;
    switch (event.type) {
      case SDL_KEYDOWN:
        return Event{.kind = key, .key = key_of(event.key.keysym.sym)};
      case SDL_WINDOWEVENT:
        return Event{.kind = event.window.event == SDL_WINDOWEVENT_CLOSE ? close : exposed};
      case SDL_MOUSEMOTION:
        return mouse(move, event.motion.windowID, event.motion.x, event.motion.y);
      case SDL_MOUSEBUTTONDOWN:
        if (button.button != SDL_BUTTON_LEFT && button.button != SDL_BUTTON_RIGHT) return {};
        return mouse(button.button == SDL_BUTTON_LEFT ? press : right_click, button.windowID,
                     button.x, button.y);
      case SDL_MOUSEBUTTONUP:
        if (button.button != SDL_BUTTON_LEFT) return {};
        return mouse(release, button.windowID, button.x, button.y);
      default:
        return {};
    }
  }

  std::unique_ptr<SDL_Window, Destroy> window;
  std::unique_ptr<SDL_Renderer, Destroy> renderer;
  std::unique_ptr<SDL_Texture, Destroy> texture;
  Image y;
  Image u;
  Image v;
  float scale = 1;  ///< Window pixels for each of the frame's.
  Point origin;
};

bool built_with_sdl() { return true; }

Window::Window() : state_(std::make_unique<State>()) { sdl(); }
Window::~Window() = default;

void Window::show(const std::string& title, const Frame& frame, std::span<const Track> tracks,
                  std::optional<Box> marked) {
  State& state = *state_;
  if (!state.window) state.open(title, frame);
  state.upload(frame, tracks);
  state.place();
  SDL_Renderer* renderer = state.renderer.get();
  const auto shade = [&](Uint8 level) {
    sdl().SetRenderDrawColor(renderer, level, level, level, 255);
  };
  shade(0);
  sdl().RenderClear(renderer);
  const SDL_Rect picture = state.on_screen({.width = static_cast<float>(state.y.view().width),
                                            .height = static_cast<float>(state.y.view().height)});
  sdl().RenderCopy(renderer, state.texture.get(), nullptr, &picture);
  for (int margin = -1; marked && margin <= 2; ++margin) {
    shade(margin == 0 || margin == 1 ? 255 : 0);
    const SDL_Rect outline = state.on_screen(*marked, margin);
    sdl().RenderDrawRect(renderer, &outline);
  }
  sdl().RenderPresent(renderer);
  sdl().SetWindowTitle(state.window.get(), title.c_str());
}

std::optional<Event> Window::next_event(std::chrono::milliseconds wait) {
  SDL_Event event{};
  for (int left = static_cast<int>(wait.count()); sdl().WaitEventTimeout(&event, left) != 0;
       left = 0) {
    if (const std::optional<Event> known = state_->translate(event)) return known;
  }
  return {};
}

}  // namespace lockon::cli
