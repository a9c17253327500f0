[(preproc_if) (preproc_else) (preproc_elif)] @within

(method_declaration) @item.function
(constructor_declaration) @item.function
(operator_declaration "operator" @name body: (_)? @body) @item.function
(indexer_declaration "this" @name) @item.function
(property_declaration name: (_) @name accessors: (_)? @body) @item.function

(field_declaration (variable_declaration (variable_declarator) @name)) @item.const
(event_field_declaration (variable_declaration (variable_declarator) @name)) @item.const
(delegate_declaration) @item.type
(enum_declaration) @item.enum
(using_directive) @item.import

(class_declaration) @item.class
(struct_declaration) @item.class
(record_declaration) @item.class
(interface_declaration) @item.trait
(namespace_declaration) @item.module
