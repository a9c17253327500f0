(enum_body_declarations) @within

(method_declaration name: (_) @name body: (_)? @body) @item.function
(constructor_declaration name: (_) @name body: (_) @body) @item.function
(compact_constructor_declaration name: (_) @name body: (_) @body) @item.function

(field_declaration declarator: (_) @name) @item.const
(constant_declaration declarator: (_) @name) @item.const
(enum_constant name: (_) @name) @item.const
(import_declaration) @item.import

(class_declaration name: (_) @name body: (_) @body) @item.class
(record_declaration name: (_) @name body: (_) @body) @item.class
(enum_declaration name: (_) @name body: (_) @body) @item.class
(interface_declaration name: (_) @name body: (_) @body) @item.trait
(annotation_type_declaration name: (_) @name body: (_) @body) @item.type
