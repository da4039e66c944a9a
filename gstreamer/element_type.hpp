#pragma once

#include <string>

#include "caps.hpp"
#include "properties.hpp"

namespace kiln::gst {

// Makes a GObject type of a C++ class. `Element` has a constructor from (Base*, const Codec&), a
// member `properties`, and a static function SetUp(BaseClass*, const Codec&).
template <class Element, class Base, class BaseClass>
class ElementType {
 public:
  static GType Register(GType parent, const std::string& name, const Codec& codec) {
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
    Element::SetUp(static_cast<BaseClass*>(type), codec);
  }

  static void Construct(GTypeInstance* object, void* type) {
    auto* instance = reinterpret_cast<Instance*>(object);
    instance->element = new Element(&instance->base, *static_cast<Class*>(type)->codec);
  }
};

}  // namespace kiln::gst
