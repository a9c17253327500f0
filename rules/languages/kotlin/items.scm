(import_list) @within

(function_declaration (simple_identifier) @name (function_body)? @body) @item.function
(secondary_constructor "constructor" @name) @item.function
(anonymous_initializer "init" @name) @item.function

(property_declaration (variable_declaration . (simple_identifier) @name)) @item.const
(enum_entry (simple_identifier) @name) @item.const
(type_alias (type_identifier) @name) @item.type
(import_header) @item.import

(class_declaration "interface" (type_identifier) @name (class_body)? @body) @item.trait
(class_declaration (type_identifier) @name [(class_body) (enum_class_body)] @body) @item.class
(class_declaration (type_identifier) @name) @item.type
(object_declaration (type_identifier) @name (class_body)? @body) @item.class
(companion_object (class_body) @within)
