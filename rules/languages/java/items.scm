(enum_body_declarations) @within

(method_declaration) @item.function
(constructor_declaration) @item.function
(compact_constructor_declaration) @item.function

(field_declaration declarator: (_) @name) @item.const
(constant_declaration declarator: (_) @name) @item.const
(enum_constant) @item.const
(import_declaration) @item.import

(class_declaration) @item.class
(record_declaration) @item.class
(enum_declaration) @item.class
(interface_declaration) @item.trait
(annotation_type_declaration) @item.type
