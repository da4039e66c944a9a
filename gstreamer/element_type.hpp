#pragma once

#include <string>

#include "caps.hpp"
#include "properties.hpp"

namespace kiln::gst {

// Where a decoder and an encoder differ in how they present themselves.
struct Role {
  const char* name;  // Capitalised.
  const char* description;
  GstPadDirection raw_side;
  void (*install_properties)(GObjectClass*, kiln_codec);
};

// Makes a GObject type of a C++ class. `Element` has a constructor from (Base*, const Codec&), a
// `kRole`, a member `properties`, a function Handle(frame), and a static SetUp(BaseClass*).
template <class Element, class Base, class BaseClass>
class ElementType {
 public:
  static GType Register(GType parent, const Codec& codec) {
    const std::string name = std::string("Kiln") + codec.name + Element::kRole.name;
    const GTypeInfo info{.class_size = sizeof(Class),
                         .class_init = SetUpClass,
                         .class_data = &codec,
                         .instance_size = sizeof(Instance),
                         .instance_init = Construct};
    return g_type_register_static(parent, name.c_str(), &info, GTypeFlags{});
  }

  static Element& Of(void* object) { return *static_cast<Instance*>(object)->element; }
  static BaseClass& ParentOf(void* object) {
    return *static_cast<BaseClass*>(g_type_class_peek_parent(G_OBJECT_GET_CLASS(object)));
  }

 private:
  struct Class {
    BaseClass base;
    const Codec* codec;
  };
  struct Instance {
    Base base;
    Element* element;
  };

  static GstFlowReturn HandleFrame(Base* self, GstVideoCodecFrame* frame) {
    return Guarded(self, GST_FLOW_ERROR,
                   [&] { return Of(self).Handle(Ref<GstVideoCodecFrame>(frame)); });
  }

  static void SetUpClass(void* type, void* data) {
    const Codec& codec = *static_cast<const Codec*>(data);
    static_cast<Class*>(type)->codec = &codec;
    auto* object = static_cast<GObjectClass*>(type);
    object->set_property = [](GObject* self, guint id, const GValue* value, GParamSpec*) {
      Of(self).properties.Set(id, value);
    };
    object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec*) {
      Of(self).properties.Get(id, value);
    };
    object->finalize = [](GObject* self) {
      delete &Of(self);
      G_OBJECT_CLASS(&ParentOf(self))->finalize(self);
    };
    static_cast<BaseClass*>(type)->handle_frame = HandleFrame;
    const Role& role = Element::kRole;
    const std::string name = std::string("Framekiln ") + codec.name + " " + role.name;
    const std::string kind = std::string("Codec/") + role.name + "/Video";
    gst_element_class_set_metadata(GST_ELEMENT_CLASS(type), name.c_str(), kind.c_str(),
                                   role.description, "The Framekiln authors");
    AddPads(GST_ELEMENT_CLASS(type), codec, role.raw_side);
    role.install_properties(object, codec.id);
    Element::SetUp(static_cast<BaseClass*>(type));
  }

  static void Construct(GTypeInstance* object, void* type) {
    auto* instance = reinterpret_cast<Instance*>(object);
    instance->element = new Element(&instance->base, *static_cast<Class*>(type)->codec);
  }
};

}  // namespace kiln::gst
