[(preproc_if) (preproc_else) (preproc_elif)] @within

(method_declaration name: (_) @name body: (_)? @body) @item.function
(constructor_declaration name: (_) @name body: (_)? @body) @item.function
(operator_declaration "operator" @name body: (_)? @body) @item.function
(indexer_declaration "this" @name) @item.function
(property_declaration name: (_) @name accessors: (_)? @body) @item.function

(field_declaration (variable_declaration (variable_declarator) @name)) @item.const
(event_field_declaration (variable_declaration (variable_declarator) @name)) @item.const
(delegate_declaration name: (_) @name) @item.type
(enum_declaration name: (_) @name body: (_) @body) @item.enum
(using_directive) @item.import

(class_declaration name: (_) @name body: (_)? @body) @item.class
(struct_declaration name: (_) @name body: (_)? @body) @item.class
(record_declaration name: (_) @name body: (_)? @body) @item.class
(interface_declaration name: (_) @name body: (_)? @body) @item.trait
(namespace_declaration name: (_) @name body: (_) @body) @item.module
