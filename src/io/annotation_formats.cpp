#include "io/annotation_formats.h"

#include <format>
#include <utility>

#include "eval/report.h"
#include "io/number_text.h"

namespace lockon::io {
namespace {

std::string pixels(double value) { return number_text(value, 3); }

std::string cvat_box(int frame, const Box& box, bool outside) {
  return std::format(R"(    <box frame="{}" keyframe="1" outside="{}" occluded="0" xtl="{}" )"
                     R"(ytl="{}" xbr="{}" ybr="{}" z_order="0"></box>)"
                     "\n",
                     frame, int{outside}, pixels(box.x), pixels(box.y), pixels(box.x + box.width),
                     pixels(box.y + box.height));
}

}  // namespace

std::string frame_name(int index) { return std::format("frame_{:06}", index); }

std::string to_cvat(const AnnotatedVideo& video) {
  const int last = video.frames.rbegin()->first;
  std::string text = std::format(
      "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<annotations>\n  <version>1.1</version>\n"
      "  <meta>\n    <task>\n      <size>{}</size>\n      <mode>interpolation</mode>\n"
      "      <start_frame>0</start_frame>\n      <stop_frame>{}</stop_frame>\n      <labels>\n",
      last + 1, last);
  for (const std::string& label : video.labels) {
    text += std::format("        <label><name>{}</name><attributes></attributes></label>\n",
                        eval::xml_text(label));
  }
  const AnnotatedFrame& first = video.frames.begin()->second;
  text += std::format(
      "      </labels>\n      <original_size><width>{}</width><height>{}</height></original_size>\n"
      "    </task>\n  </meta>\n",
      first.width, first.height);

  std::map<int, std::vector<std::pair<int, const Annotation*>>> tracks;
  for (const auto& [index, frame] : video.frames) {
    for (const Annotation& each : frame.annotations) tracks[each.id].emplace_back(index, &each);
  }
  for (const auto& [id, boxes] : tracks) {
    text += std::format("  <track id=\"{}\" label=\"{}\" source=\"semi-auto\">\n", id,
                        eval::xml_text(video.labels[boxes.back().second->class_id]));
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      const auto [frame, annotation] = boxes[i];
      text += cvat_box(frame, annotation->box, false);
      // CVAT carries a box on until one says that its object is outside.
      const int next = i + 1 < boxes.size() ? boxes[i + 1].first : last + 1;
      const auto following = video.frames.upper_bound(frame);
      if (following != video.frames.end() && following->first < next) {
        text += cvat_box(following->first, annotation->box, true);
      }
    }
    text += "  </track>\n";
  }
  return text + "</annotations>\n";
}

std::string to_coco(const AnnotatedVideo& video) {
  std::string images;
  std::string annotations;
  std::string categories;
  const auto add = [](std::string& list, const std::string& members) {
    list.append(list.empty() ? "\n{" : ",\n{").append(members).append("}");
  };
  for (long count = 0; const auto& [index, frame] : video.frames) {
    add(images, std::format(R"("id":{},"file_name":"{}.jpg","width":{},"height":{})", index + 1,
                            frame_name(index), frame.width, frame.height));
    for (const auto& [id, class_id, box] : frame.annotations) {
      add(annotations,
          std::format(R"("id":{},"image_id":{},"category_id":{},"bbox":[{},{},{},{}],"area":{},)"
                      R"("iscrowd":0,"segmentation":[],"attributes":{{"track_id":{}}})",
                      ++count, index + 1, class_id + 1, pixels(box.x), pixels(box.y),
                      pixels(box.width), pixels(box.height), pixels(box.area()), id));
    }
  }
  for (int id = 0; const std::string& label : video.labels) {
    add(categories,
        std::format(R"("id":{},"name":{},"supercategory":"")", ++id, eval::json_text(label)));
  }
  return std::format(R"({{"info":{{}},"licenses":[],"categories":[{}],"images":[{}],)"
                     R"("annotations":[{}]}})"
                     "\n",
                     categories, images, annotations);
}

std::string to_yolo(const AnnotatedFrame& frame) {
  const auto share = [](double length, int whole) { return number_text(length / whole, 6); };
  std::string text;
  for (const auto& [id, class_id, box] : frame.annotations) {
    text += std::format("{} {} {} {} {}\n", class_id, share(box.center().x, frame.width),
                        share(box.center().y, frame.height), share(box.width, frame.width),
                        share(box.height, frame.height));
  }
  return text;
}

std::string to_yolo_yaml(std::span<const std::string> labels) {
  std::string text = "train: images/train\nval: images/train\nnames:\n";
  for (int id = 0; const std::string& label : labels) {
    text += std::format("  {}: {}\n", id++, eval::json_text(label));
  }
  return text;
}

}  // namespace lockon::io
